millrace_part(millrace_topology .)
target_link_libraries(millrace_topology
  PUBLIC fmt::fmt Threads::Threads millrace_proto
  PRIVATE spdlog::spdlog yaml-cpp PkgConfig::zmq PkgConfig::libevent PkgConfig::xxhash ICU::uc
          OpenSSL::Crypto ${PROTON_CORE})
