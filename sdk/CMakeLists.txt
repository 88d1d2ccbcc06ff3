# The SDK is the headers in millrace/, and those of the project that they include.
file(GLOB public CONFIGURE_DEPENDS millrace/*.h)
set(unread ${public})
set(internal "")
while(unread)
  list(POP_FRONT unread header)
  file(STRINGS ${header} names REGEX "^#include \"")
  list(TRANSFORM names REPLACE "^#include \"([^\"]+)\".*" "\\1")
  list(REMOVE_ITEM names millrace/version.h ${internal})
  list(APPEND internal ${names})
  list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/)
  list(APPEND unread ${names})
endwhile()

list(SORT internal)
set(digests "")
foreach(name IN LISTS internal)
  file(SHA256 ${PROJECT_SOURCE_DIR}/${name} digest)
  string(APPEND digests ${digest})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name})
endforeach()
string(SHA256 digest ${digests})
string(SUBSTRING ${digest} 0 8 digest)
configure_file(version.h.in millrace/version.h @ONLY)

# For a build that has Millrace as a subproject. MillraceConfig.cmake.in has the installed ones.
add_library(millrace_plugin INTERFACE)
target_compile_features(millrace_plugin INTERFACE cxx_std_20)
target_include_directories(millrace_plugin SYSTEM INTERFACE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(millrace_plugin INTERFACE ${PROJECT_SOURCE_DIR})

add_library(millrace_program INTERFACE)
target_link_libraries(millrace_program INTERFACE millrace_plugin
  $<TARGET_OBJECTS:millrace_verbs> "$<LINK_ONLY:millrace_verbs>")
target_link_options(millrace_program INTERFACE
  "LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list")

add_library(Millrace::plugin ALIAS millrace_plugin)
add_library(Millrace::program ALIAS millrace_program)
add_executable(Millrace::millrace ALIAS millrace)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

get_property(parts GLOBAL PROPERTY MILLRACE_PARTS)
list(APPEND parts millrace_proto millrace_verbs)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(millrace_archive STATIC ${objects})
set_target_properties(millrace_archive PROPERTIES OUTPUT_NAME millrace LINKER_LANGUAGE CXX)
add_dependencies(millrace_archive ${parts})

# Not CMAKE_INSTALL_LIBDIR, which depends on the prefix that was known when configuring.
set(package lib/cmake/Millrace)
configure_package_config_file(MillraceConfig.cmake.in MillraceConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(MillraceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
add_custom_command(OUTPUT MillraceLibraries.cmake DEPENDS millrace needed_libraries.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOBJDUMP=${CMAKE_OBJDUMP} -DPROGRAM=$<TARGET_FILE:millrace>
          -DOUTPUT=MillraceLibraries.cmake -P ${CMAKE_CURRENT_SOURCE_DIR}/needed_libraries.cmake)
add_custom_target(millrace_sdk ALL DEPENDS MillraceLibraries.cmake)

set(here ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS millrace_archive DESTINATION lib)
install(FILES exports.list ${here}/MillraceConfig.cmake ${here}/MillraceConfigVersion.cmake
              ${here}/MillraceLibraries.cmake DESTINATION ${package})
install(FILES ${public} ${here}/millrace/version.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/millrace)
foreach(name IN LISTS internal)
  cmake_path(GET name PARENT_PATH folder)
  install(FILES ${PROJECT_SOURCE_DIR}/${name}
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/millrace/parts/${folder})
endforeach()
