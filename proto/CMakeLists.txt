file(GLOB schemas CONFIGURE_DEPENDS *.proto)
foreach(schema IN LISTS schemas)
  cmake_path(GET schema STEM stem)
  set(outputs ${CMAKE_CURRENT_BINARY_DIR}/${stem}.pb.cc ${CMAKE_CURRENT_BINARY_DIR}/${stem}.pb.h)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${PROJECT_BINARY_DIR} ${schema}
    DEPENDS ${schemas})
  list(APPEND generated ${outputs})
endforeach()

add_library(millrace_proto STATIC ${generated})
target_include_directories(millrace_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(millrace_proto PUBLIC protobuf::libprotobuf-lite)
