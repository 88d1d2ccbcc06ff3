#include "topology/config/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "topology/base/text.h"
#include "topology/config/sources.h"
#include "topology/config/syntaxes.h"

namespace millrace {
namespace {

bool isVariableName(std::string_view name) {
  const auto isWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, isWord);
}

std::string expand(std::string_view text, const Place& place, Problems& problems) {
  std::string expanded;
  for (size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const size_t end = text.find('}', start);
    const std::string_view inside = text.substr(start + 2, end - start - 2);
    const size_t fallback = inside.find(":-");
    const std::string name(inside.substr(0, fallback));
    const bool escaped = start > 0 && text[start - 1] == '$';
    expanded += text.substr(0, escaped ? start - 1 : start);
    if (escaped || end == std::string_view::npos || !isVariableName(name)) {
      expanded += "${";
      text.remove_prefix(start + 2);
      continue;
    }
    const std::optional<std::string> value = Sources::variable(name);
    if (fallback != std::string_view::npos && value.value_or("").empty()) {
      expanded += inside.substr(fallback + 2);
    } else if (value) {
      expanded += *value;
    } else {
      problems.error(place, fmt::format("the environment variable {0} is not set; set it, or give "
                                        "a default as in ${{{0}:-value}}",
                                        name));
    }
    text.remove_prefix(end + 1);
  }
  return expanded += text;
}

}  // namespace

Result<Document> Document::read(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) {
    return Error{fmt::format("cannot read {}: {}", path, std::strerror(file ? EISDIR : errno))};
  }
  std::ostringstream text;
  text << file.rdbuf();
  return Document{std::make_shared<SourceFile>(SourceFile{path}), std::move(text).str()};
}

std::optional<Setting> parseSettings(const Document& document, Problems& problems) {
  const std::string extension = std::filesystem::path(document.file->path).extension();
  std::optional<Setting> root;
  if (equalsIgnoreAsciiCase(extension, ".json")) {
    root = parseJsonSettings(document, problems);
  } else {
    Problems notJson;
    root = parseJsonSettings(document, notJson);
    if (!root) root = parseYamlSettings(document, problems);
  }
  if (root) root->assignPaths("");
  return root;
}

void expandVariables(Setting& setting, Problems& problems) {
  if (setting.isScalar()) setting.text = expand(setting.text, setting.place, problems);
  for (Setting& child : setting.children) expandVariables(child, problems);
}

}  // namespace millrace
