#include "topology/config/sources.h"

#include <cstdlib>

namespace millrace {
namespace {

thread_local Sources* recording = nullptr;
thread_local const Sources* replaying = nullptr;

}  // namespace

Sources::Scope::Scope(Sources& sources, Use use) {
  recording = use == Use::kRecord ? &sources : nullptr;
  replaying = use == Use::kReplay ? &sources : nullptr;
}

Sources::Scope::~Scope() {
  recording = nullptr;
  replaying = nullptr;
}

Result<Document> Sources::read(const std::string& path) {
  if (replaying != nullptr) {
    const auto file = replaying->files.find(path);
    if (file == replaying->files.end()) return Error{path + " was not submitted"};
    return Document{std::make_shared<SourceFile>(SourceFile{path}), file->second};
  }
  Result<Document> document = Document::read(path);
  if (document && recording != nullptr) recording->files[path] = document->text;
  return document;
}

std::optional<std::string> Sources::variable(const std::string& name) {
  if (replaying != nullptr) {
    const auto found = replaying->variables.find(name);
    return found == replaying->variables.end() ? std::nullopt : std::optional(found->second);
  }
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  if (recording != nullptr) recording->variables[name] = value;
  return value;
}

}  // namespace millrace
