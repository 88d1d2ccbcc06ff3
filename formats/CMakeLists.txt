# XML, JSON, regexes and templates: what spouts and bolts both use to read and write bodies.
millrace_part(millrace_formats .)
target_link_libraries(millrace_formats PUBLIC millrace_topology LibXml2::LibXml2 PkgConfig::re2 ICU::uc)
