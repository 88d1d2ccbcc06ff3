add_executable(relay_bench main.cc plain_relay.cc)
target_link_libraries(relay_bench PRIVATE millrace_measuring ${PROTON_CPP})
