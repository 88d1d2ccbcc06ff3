# Components register themselves, so nothing refers to them and the linker must be told to keep them.
add_library(millrace_components INTERFACE)
target_link_libraries(millrace_components
  INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,millrace_spouts,millrace_bolts>")

millrace_sources(sources cli broker)
add_library(millrace_verbs OBJECT ${sources})
target_link_libraries(millrace_verbs PUBLIC millrace_components millrace_deploy CLI11::CLI11 ${PROTON_CORE})
add_executable(millrace)
target_link_libraries(millrace PRIVATE millrace_verbs)
set_source_files_properties(cli/main.cc PROPERTIES
  COMPILE_DEFINITIONS MILLRACE_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O1)

if(MILLRACE_TESTS)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
  add_subdirectory(relay_bench)
endif()
