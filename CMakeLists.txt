cmake_minimum_required(VERSION 3.25)
project(Millrace VERSION 0.2.0 LANGUAGES CXX)

option(MILLRACE_TESTS "Build the tests and the benchmark" OFF)

include(cmake/settings.cmake)
include(cmake/libraries.cmake)
include(cmake/part.cmake)

# Dependencies point one way: tools -> deploy, spouts, bolts -> formats -> topology -> proto.
add_subdirectory(proto)
add_subdirectory(topology)
add_subdirectory(formats)
add_subdirectory(spouts)
add_subdirectory(bolts)
add_subdirectory(deploy)
add_subdirectory(tools)
add_subdirectory(sdk)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(deploy/packaging)
endif()

if(MILLRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
