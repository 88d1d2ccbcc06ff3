include(GNUInstallDirs)

# Installs what one of the program's verbs prints.
function(millrace_install_printed verb file destination)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(OUTPUT ${path} COMMAND millrace ${verb} > ${path} DEPENDS millrace)
  add_custom_target(millrace_${verb} ALL DEPENDS ${path})
  install(FILES ${path} DESTINATION ${destination} ${ARGN})
endfunction()

set(share ${CMAKE_INSTALL_DATADIR})
install(TARGETS millrace)
millrace_install_printed(manual millrace.1 ${CMAKE_INSTALL_MANDIR}/man1)
millrace_install_printed(completion millrace.bash ${share}/bash-completion/completions RENAME millrace)
millrace_install_printed(schema topology.schema.json ${share}/millrace)
install(FILES millrace@.service DESTINATION lib/systemd/system)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${share}/doc/millrace RENAME copyright)
# The program embeds these two libraries.
foreach(library libjs-chart.js node-dagre-layout)
  install(FILES /usr/share/doc/${library}/copyright DESTINATION ${share}/doc/millrace
          RENAME copyright.${library} OPTIONAL)
endforeach()
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md)
install(FILES ${pages} DESTINATION ${share}/doc/millrace)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION ${share}/doc/millrace PATTERN build EXCLUDE PATTERN *.dead.jsonl EXCLUDE)
# Where the pages' links lead.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/deploy/prometheus ${PROJECT_SOURCE_DIR}/deploy/grafana
        DESTINATION ${share}/doc/millrace/deploy FILES_MATCHING PATTERN *.yml PATTERN *.json)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME millrace)
set(CPACK_PACKAGE_CONTACT "The Millrace authors" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "stream engine that splits, routes and acts on broker messages")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The millrace program, its C++ SDK, manual and examples.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.24), g++, make, libqpid-proton11-dev")
include(CPack)
