pkg_check_modules(evhttp REQUIRED IMPORTED_TARGET libevent_extra)
millrace_sources(sources .)
# relay_bench uses it too.
add_library(millrace_measuring STATIC measuring.cc)
target_link_libraries(millrace_measuring PUBLIC millrace_test_support)
add_dependencies(millrace_measuring millrace)

list(FILTER sources EXCLUDE REGEX "/measuring\\.cc$")
add_executable(millrace_bench ${sources})
target_link_libraries(millrace_bench PRIVATE millrace_components millrace_deploy millrace_measuring
                      PkgConfig::evhttp)

add_library(bench_plugin MODULE ../bench_plugin/relay.cc)
target_link_libraries(bench_plugin PRIVATE Millrace::plugin)
add_dependencies(millrace_bench bench_plugin)
millrace_host_plugins(millrace_bench)
