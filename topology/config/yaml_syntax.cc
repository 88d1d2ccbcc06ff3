#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "topology/base/text.h"
#include "topology/config/syntaxes.h"

namespace millrace {
namespace {

// Aliases let a few lines stand for billions of values.
constexpr size_t kMostValues = 500'000;

class YamlSettings {
 public:
  explicit YamlSettings(const Document& document) : document_(document) {}

  Setting convert(const YAML::Node& node, size_t depth) {
    if (depth > kDeepestSetting || ++values_ > kMostValues) {
      throw YAML::Exception(node.Mark(), fmt::format("nested more than {} deep, or over {} values",
                                                     kDeepestSetting, kMostValues));
    }
    Setting setting{.place = placeOf(node.Mark())};
    if (node.IsScalar()) {
      setting.kind = Setting::Kind::kScalar;
      setting.text = node.Scalar();
    } else if (node.IsSequence()) {
      setting.kind = Setting::Kind::kList;
      for (const auto& item : node) setting.children.push_back(convert(item, depth + 1));
    } else if (node.IsMap()) {
      setting.kind = Setting::Kind::kMap;
      addMembers(node, setting, depth + 1);
    } else if (isWrittenNull(node.Mark())) {
      setting.text = "null";
    }
    return setting;
  }

  Place placeOf(const YAML::Mark& mark) const { return {document_.file, mark.line + 1}; }

 private:
  void addMembers(const YAML::Node& map, Setting& setting, size_t depth) {
    std::vector<Setting> merged;
    for (const auto& member : map) {
      Setting value = convert(member.second, depth);
      value.key = member.first.Scalar();
      value.place = placeOf(member.first.Mark());
      if (value.key != "<<") {
        setting.children.push_back(std::move(value));
      } else if (value.isList()) {
        merged.insert(merged.end(), value.children.begin(), value.children.end());
      } else {
        merged.push_back(std::move(value));
      }
    }
    for (const Setting& base : merged) {
      for (const Setting& member : base.children) {
        if (std::ranges::count(setting.children, member.key, &Setting::key) == 0) {
          setting.children.push_back(member);
        }
      }
    }
  }

  bool isWrittenNull(const YAML::Mark& mark) const {
    std::string_view text = withoutBom(document_.text);
    text.remove_prefix(std::min(static_cast<size_t>(mark.pos), text.size()));
    return text.starts_with('~') || equalsIgnoreAsciiCase(text.substr(0, 4), "null");
  }

  const Document& document_;
  size_t values_ = 0;
};

// At a stray comma, yaml-cpp 0.7 finds one empty document after another until memory runs out.
class StrayCommaCheck final : public YAML::EventHandler {
 public:
  static void run(const std::string& text) {
    std::istringstream input(text);
    YAML::Parser parser(input);

    for (StrayCommaCheck check; parser.HandleNextDocument(check);) {
    }
  }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(lastStart_, mark.pos) == mark.pos)
      throw YAML::Exception(mark, "a stray comma; remove it");
  }

  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, Style) override {}
  void OnMapEnd() override {}

  int lastStart_ = -1;
};

// The slips behind most syntax errors, which the parser's own words do not name.
std::string_view hintFor(std::string_view text, int line) {
  const bool hasNoBreakSpace = text.find(":\u00A0") != std::string_view::npos;
  if (hasNoBreakSpace) return "; a no-break space follows a colon, so type a plain one there";
  for (; line > 0 && text.find('\n') != std::string_view::npos; --line) {
    text.remove_prefix(text.find('\n') + 1);
  }
  text = text.substr(0, text.find('\n'));
  if (text.find('\t') < text.find_first_not_of(" \t")) return "; indent with spaces, not tabs";
  return "; check the indentation, and put quotes around a value that holds any of : { } [ ] #";
}

}  // namespace

std::optional<Setting> parseYamlSettings(const Document& document, Problems& problems) {
  if (document.text.find('\n') == std::string::npos &&
      std::ranges::count(document.text, '\r') > 1) {
    problems.error({document.file, 1}, "its lines end in CR alone; save it with LF or CRLF");
    return std::nullopt;
  }
  YamlSettings settings(document);
  try {
    StrayCommaCheck::run(document.text);
    std::vector<YAML::Node> parts = YAML::LoadAll(document.text);
    std::erase_if(parts, [](const YAML::Node& part) { return part.IsNull(); });
    if (parts.empty()) return Setting{.place = {document.file, 1}};
    if (parts.size() == 1) return settings.convert(parts.front(), 0);
    problems.error(settings.placeOf(parts[1].Mark()),
                   "a second document begins here; give it a file of its own");
  } catch (const YAML::ParserException& error) {
    problems.error(
        settings.placeOf(error.mark),
        fmt::format("not valid YAML: {}{}", error.msg, hintFor(document.text, error.mark.line)));
  } catch (const YAML::Exception& error) {
    problems.error(settings.placeOf(error.mark), error.msg);
  }
  return std::nullopt;
}

}  // namespace millrace
