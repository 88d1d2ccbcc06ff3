millrace_part(millrace_deploy .)
target_link_libraries(millrace_deploy PUBLIC millrace_topology
  PRIVATE CURL::libcurl OpenSSL::Crypto PkgConfig::libevent ZLIB::ZLIB)

# The dashboard is served from the program itself.
file(GLOB page CONFIGURE_DEPENDS dashboard/page/*.html dashboard/page/*.css dashboard/page/*.js
     dashboard/page/*.svg)
list(APPEND page ${CHART_JS} ${DAGRE_JS})
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/dashboard_files.cc)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_custom_command(OUTPUT ${embedded} DEPENDS ${page} ${embed} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUTPUT=${embedded} -P ${embed})
target_sources(millrace_deploy PRIVATE ${embedded})
