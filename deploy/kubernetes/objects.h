#pragma once

#include "deploy/cluster/hosting.h"
#include "deploy/cluster/json_view.h"
#include "deploy/scheduler.h"

// The Kubernetes objects of a topology, each as a YAML document. All have the topology's name, but
// for the ConfigMap of peers, which has `.peers` after it.
namespace millrace::kubernetes {

// Its value is the topology's name.
inline constexpr std::string_view kLabel = "millrace/topology";
inline constexpr uint16_t kHttpPort = 7600;

// Why these objects can't be made; empty if they can.
std::string objectionTo(const Stored& stored, const Hosting& hosting);

// With a version, a patch of that object is a compare-and-swap.
std::string recordMap(const proto::Record& record, const std::string& version = {});
std::string secret(const Stored& stored);
std::string peersMap(const proto::Record& record);
std::string service(const std::string& name);
std::string statefulSet(const proto::Record& record, const Hosting& hosting);
// Changes only what the record and the hosting decide, so an operator's own changes stay.
std::string statefulSetPatch(const proto::Record& record, const Hosting& hosting);

// All five.
std::string manifest(const Stored& stored, const Hosting& hosting);

bool isOurs(const JsonView& object);
Hosting hostingOf(const JsonView& statefulSet);

}  // namespace millrace::kubernetes
