# Components register themselves, so nothing refers to them and the linker must be told to keep them.
add_library(millrace_components INTERFACE)
target_link_libraries(millrace_components
  INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,millrace_spouts,millrace_bolts>")

# Apart from the verbs, since a user's program has a main of its own.
add_library(millrace_main OBJECT cli/main.cc)
target_include_directories(millrace_main PRIVATE ${PROJECT_SOURCE_DIR})

millrace_sources(sources cli broker)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cc$")
add_library(millrace_verbs OBJECT ${sources})
target_link_libraries(millrace_verbs PUBLIC millrace_components millrace_deploy CLI11::CLI11 ${PROTON_CORE})
add_executable(millrace)
target_link_libraries(millrace PRIVATE millrace_main millrace_verbs)
millrace_host_plugins(millrace)
set_source_files_properties(cli/command_line.cc PROPERTIES
  COMPILE_DEFINITIONS MILLRACE_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O1)
include(../cmake/starters.cmake)

if(MILLRACE_TESTS)
  add_subdirectory(bench)
  add_subdirectory(fault_rig)
  add_subdirectory(fuzz)
  add_subdirectory(relay_bench)
endif()
