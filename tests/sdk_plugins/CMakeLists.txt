# The libraries that the sdk suite loads, and the examples, so that they are linted.
function(millrace_test_plugin name source)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE Millrace::plugin)
  target_compile_definitions(${name} PRIVATE ${ARGN})
  add_dependencies(sdk_tests ${name})
endfunction()

millrace_test_plugin(every_kind every_kind.cc)
millrace_test_plugin(missing_symbol faulty.cc MISSING_SYMBOL)
millrace_test_plugin(taken_name faulty.cc)

add_library(example_objects OBJECT EXCLUDE_FROM_ALL
  ../../examples/selector_plugin/fields.cc ../../examples/word_count/word_count.cc)
target_link_libraries(example_objects PRIVATE Millrace::plugin)
