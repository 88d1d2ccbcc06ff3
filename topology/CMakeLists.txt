millrace_part(millrace_topology .)
# Merging a tuple's narrow stores and loads into wide ones doubles the cost of a hop.
set_source_files_properties(runtime/bolt_task.cc runtime/spout_task.cc PROPERTIES
  COMPILE_OPTIONS -fno-tree-slp-vectorize)
target_link_libraries(millrace_topology
  PUBLIC fmt::fmt Threads::Threads millrace_proto
  PRIVATE spdlog::spdlog yaml-cpp PkgConfig::zmq PkgConfig::libevent PkgConfig::xxhash ICU::uc
          OpenSSL::Crypto ${PROTON_CORE})
