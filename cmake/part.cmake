# Every .cc file beneath the given folders, so that adding a file needs no CMake change.
function(millrace_sources result)
  list(TRANSFORM ARGN APPEND "/*.cc" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# A static library made of the given folders.
function(millrace_part name)
  millrace_sources(sources ${ARGN})
  add_library(${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY MILLRACE_PARTS ${name})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

# Plug-ins call into the program that loads them, so it has all of the API and exports it.
function(millrace_host_plugins program)
  set_target_properties(${program} PROPERTIES LINK_LIBRARY_OVERRIDE_millrace_topology WHOLE_ARCHIVE)
  target_link_options(${program} PRIVATE "LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/sdk/exports.list")
endfunction()
