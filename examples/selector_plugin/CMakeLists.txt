cmake_minimum_required(VERSION 3.24)
project(FieldSelector CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(Millrace REQUIRED)

add_library(fields MODULE fields.cc)
target_link_libraries(fields PRIVATE Millrace::plugin)
