millrace_part(millrace_deploy .)
target_link_libraries(millrace_deploy PUBLIC millrace_topology
  PRIVATE CURL::libcurl OpenSSL::Crypto PkgConfig::libevent ZLIB::ZLIB)
