find_package(GTest REQUIRED)
pkg_check_modules(evhttp REQUIRED IMPORTED_TARGET libevent_extra)

# Optimising the tests would only slow the build.
add_compile_options(-O0)

millrace_part(millrace_test_support support)
target_link_libraries(millrace_test_support PUBLIC millrace_topology GTest::gmock)
set_source_files_properties(support/process.cc PROPERTIES COMPILE_DEFINITIONS
  "MILLRACE_PROGRAM=\"$<TARGET_FILE:millrace>\";MILLRACE_SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"")

# The program with a few more components, which the broker tests steer.
add_executable(scripted_millrace scripted/scripted_components.cc)
target_link_libraries(scripted_millrace PRIVATE millrace_main millrace_verbs)

# One program for each folder, so that its tests can share a broker.
function(millrace_suite folder)
  millrace_sources(sources ${folder})
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE millrace_test_support GTest::gmock_main ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_tests)
  set_tests_properties(${folder} PROPERTIES TIMEOUT 1200)
endfunction()

millrace_suite(topology)
millrace_suite(fuzz millrace_components)
millrace_suite(simulation millrace_spouts)
millrace_suite(formats millrace_formats)
millrace_suite(spouts millrace_components)
millrace_suite(bolts millrace_components PkgConfig::evhttp)
millrace_suite(tools millrace_components)
millrace_suite(brokers millrace_components)
add_dependencies(brokers_tests millrace scripted_millrace)
millrace_suite(end_to_end millrace_components millrace_deploy)
millrace_suite(stored millrace_deploy millrace_components yaml-cpp)
add_dependencies(stored_tests millrace)
millrace_suite(watch millrace_deploy yaml-cpp)
add_dependencies(watch_tests scripted_millrace)

# Hosts made of namespaces, with Nomad and RabbitMQ on them.
millrace_part(millrace_cluster_rig cluster_rig)
target_sources(millrace_cluster_rig PRIVATE brokers/support/servers.cc brokers/support/rabbitmq_server.cc)
target_link_libraries(millrace_cluster_rig PUBLIC millrace_test_support millrace_deploy)
add_dependencies(millrace_cluster_rig millrace)
set_source_files_properties(cluster_rig/line_ledger.cc cluster_rig/load.cc PROPERTIES COMPILE_OPTIONS -O2)
millrace_suite(cluster millrace_cluster_rig millrace_components PkgConfig::zmq)
add_executable(cluster_bench cluster_bench/main.cc)
target_link_libraries(cluster_bench PRIVATE millrace_cluster_rig millrace_components)

# A short run with every kind of fault, and one that must find a loss.
add_test(NAME fault_rig COMMAND fault_rig --messages 20000 --faults 20 --longest 2)
add_test(NAME fault_rig_finds_a_loss COMMAND fault_rig --acknowledge AUTO_ACKNOWLEDGE
  --kinds kill-worker --faults 3 --longest 1 --messages 40000 --patience 2)
set_tests_properties(fault_rig fault_rig_finds_a_loss PROPERTIES TIMEOUT 1200 SKIP_RETURN_CODE 77)
set_tests_properties(fault_rig_finds_a_loss PROPERTIES PASS_REGULAR_EXPRESSION "LOST: ")

millrace_suite(sdk millrace_components Millrace::plugin)
add_dependencies(sdk_tests millrace)
set_source_files_properties(sdk/package_test.cc PROPERTIES COMPILE_DEFINITIONS
  "MILLRACE_WERROR=\"${CMAKE_COMPILE_WARNING_AS_ERROR}\"")
add_subdirectory(sdk_plugins)
