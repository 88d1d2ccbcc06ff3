millrace_sources(sources .)
add_executable(millrace_bench ${sources})
target_link_libraries(millrace_bench PRIVATE millrace_components millrace_deploy millrace_test_support)
add_dependencies(millrace_bench millrace)
