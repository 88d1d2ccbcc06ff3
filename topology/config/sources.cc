#include "topology/config/sources.h"

#include <cstdlib>

namespace millrace {
namespace {

thread_local Sources* recording = nullptr;
thread_local Sources* replaying = nullptr;

Sources presets;

}  // namespace

void Sources::presetFile(const std::string& path, std::string text) {
  presets.files[path] = std::move(text);
}

void Sources::presetVariable(const std::string& name, std::string value) {
  presets.variables[name] = std::move(value);
}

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
  const auto preset = presets.files.find(path);
  Result<Document> document =
      preset == presets.files.end()
          ? Document::read(path)
          : Document{std::make_shared<SourceFile>(SourceFile{path}), preset->second};
  if (document && recording != nullptr) recording->files[path] = document->text;
  return document;
}

std::optional<std::string> Sources::variable(const std::string& name) {
  if (replaying != nullptr) {
    const auto found = replaying->variables.find(name);
    return found == replaying->variables.end() ? std::nullopt : std::optional(found->second);
  }
  const auto preset = presets.variables.find(name);
  const char* value =
      preset == presets.variables.end() ? std::getenv(name.c_str()) : preset->second.c_str();
  if (value == nullptr) return std::nullopt;
  if (recording != nullptr) recording->variables[name] = value;
  return value;
}

void Sources::note(RunTimeFile file) {
  Sources* sources = recording != nullptr ? recording : replaying;
  if (sources != nullptr) sources->runTimeFiles.push_back(std::move(file));
}

}  // namespace millrace
