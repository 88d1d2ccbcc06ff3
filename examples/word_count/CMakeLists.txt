cmake_minimum_required(VERSION 3.24)
project(WordCount CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(Millrace REQUIRED)

add_executable(word_count word_count.cc)
target_link_libraries(word_count PRIVATE Millrace::program)
