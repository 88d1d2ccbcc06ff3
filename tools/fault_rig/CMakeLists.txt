millrace_sources(sources .)
add_executable(fault_rig ${sources})
target_link_libraries(fault_rig PRIVATE millrace_cluster_rig millrace_components CLI11::CLI11)
target_compile_options(fault_rig PRIVATE -O0)
