millrace_part(millrace_spouts .)
target_link_libraries(millrace_spouts PUBLIC millrace_formats)
