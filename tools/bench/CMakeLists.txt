pkg_check_modules(evhttp REQUIRED IMPORTED_TARGET libevent_extra)
millrace_sources(sources .)
add_executable(millrace_bench ${sources})
target_link_libraries(millrace_bench PRIVATE millrace_components millrace_deploy millrace_test_support
                      PkgConfig::evhttp)
add_dependencies(millrace_bench millrace)
