add_executable(relay_bench main.cc plain_relay.cc)
target_link_libraries(relay_bench PRIVATE millrace_topology ${PROTON_CPP})
target_compile_definitions(relay_bench PRIVATE MILLRACE_PROGRAM="$<TARGET_FILE:millrace>")
add_dependencies(relay_bench millrace)
