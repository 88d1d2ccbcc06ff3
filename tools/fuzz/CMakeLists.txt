# Always compiled, so that it is linted. Only a build with libFuzzer can link it.
add_library(fuzzer_entry OBJECT fuzzer.cc)
target_include_directories(fuzzer_entry PRIVATE ${PROJECT_SOURCE_DIR})

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  millrace_sources(targets ${PROJECT_SOURCE_DIR}/tests/fuzz)
  list(FILTER targets EXCLUDE REGEX "_test\\.cc$")
  add_executable(millrace_fuzz ${targets})
  target_link_libraries(millrace_fuzz PRIVATE fuzzer_entry millrace_components)
  target_link_options(millrace_fuzz PRIVATE -fsanitize=fuzzer)
endif()
