#include <fmt/core.h>

#include <algorithm>

#include "formats/xml/element.h"
#include "topology/api/importer.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using xml::Element;

// Finds the conditional branches and the pipelines, however deep in an application they stand.
class AspireReader {
 public:
  AspireReader(const Document& document, Problems& problems)
      : document_(document), problems_(problems) {}

  Imported read(const Element& root) {
    const size_t errors = problems_.errorCount();
    visit(root, "");
    if (found_.bolts.empty() && found_.pipelines.empty() && problems_.errorCount() == errors) {
      problems_.error(place(root, ""),
                      "found no <component subType=\"conditionalBranch\"> and no <pipeline>");
    }
    return std::move(found_);
  }

 private:
  Place place(const Element& element, std::string path) const {
    return {document_.file, element.line, std::move(path)};
  }

  static std::string attribute(const Element& element, std::string_view name) {
    for (const auto& [key, value] : element.attributes) {
      if (sameKey(key, name)) return std::string(trim(value));
    }
    return {};
  }

  std::string required(const Element& element, std::string_view name) {
    std::string value = attribute(element, name);
    if (value.empty()) {
      problems_.error(
          place(element, element.name),
          fmt::format("\"{0}\" is missing; write <{1} {0}=\"...\">", name, element.name));
    }
    return value;
  }

  // Whether it is one of `names`. A near miss of one is an error, and anything else a warning.
  bool isKnown(const Element& element, const std::string& given,
               const std::vector<std::string>& names) {
    if (std::ranges::any_of(names, [&](const std::string& name) { return sameKey(name, given); })) {
      return true;
    }
    if (nearest(given, names)) {
      problems_.error(place(element, given), "unknown name; " + suggestion(given, names));
    } else {
      problems_.warn(place(element, given), "unknown name, which is ignored");
    }
    return false;
  }

  void checkAttributes(const Element& element, const std::vector<std::string>& names) {
    for (const auto& [key, value] : element.attributes) isKnown(element, key, names);
  }

  void visit(const Element& element, const std::string& manager) {
    if (sameKey(element.name, "pipeline")) return readPipeline(element, manager);
    const bool isComponent = sameKey(element.name, "component");
    const std::string subType = attribute(element, "subType");
    const std::string name = attribute(element, "name");
    if (isComponent && sameKey(subType, "conditionalBranch")) return readBranch(element);
    const size_t count = found_.bolts.size() + found_.pipelines.size();
    const bool isManager = isComponent || sameKey(element.name, "pipelineManager");
    for (const Element& child : element.children) visit(child, isManager ? name : manager);
    if (!isComponent || found_.bolts.size() + found_.pipelines.size() > count) return;
    const std::vector<std::string> known{"conditionalBranch"};
    if (nearest(subType, known)) {
      problems_.error(place(element, name + ".subType"), "unknown; " + suggestion(subType, known));
    } else {
      problems_.warn(place(element, name),
                     fmt::format("Millrace has no component of subType \"{}\"; for a stage that "
                                 "uses it, give the topology a bolt with the id \"{}\"",
                                 subType, name));
    }
  }

  void readBranch(const Element& component) {
    ImportedBolt bolt{.id = required(component, "name"), .type = "branch"};
    bolt.config = {.kind = Setting::Kind::kMap, .place = place(component, "")};
    Setting conditions{
        .kind = Setting::Kind::kList, .key = "conditions", .place = place(component, "")};
    readBranchKeys(component, bolt.config, conditions);
    if (!conditions.children.empty()) bolt.config.children.push_back(std::move(conditions));
    bolt.config.assignPaths(bolt.id);
    found_.bolts.push_back(std::move(bolt));
  }

  void readBranchKeys(const Element& parent, Setting& config, Setting& conditions) {
    for (const Element& child : parent.children) {
      if (sameKey(child.name, "config") || sameKey(child.name, "conditions")) {
        readBranchKeys(child, config, conditions);
      } else if (sameKey(child.name, "condition")) {
        conditions.children.push_back(mapOfAttributes(child));
      } else if (!child.attributes.empty() && trim(child.text).empty()) {
        config.children.push_back(mapOfAttributes(child));
      } else if (!sameKey(child.name, "debug") && !sameKey(child.name, "description")) {
        config.children.push_back(
            Setting::scalar(child.name, std::string(trim(child.text)), place(child, "")));
      }
    }
  }

  Setting mapOfAttributes(const Element& element) const {
    Setting map{.kind = Setting::Kind::kMap, .key = element.name, .place = place(element, "")};
    for (const auto& [key, value] : element.attributes) {
      map.children.push_back(Setting::scalar(key, value, map.place));
    }
    return map;
  }

  void readPipeline(const Element& element, const std::string& manager) {
    checkAttributes(element, {"name", "default"});
    Pipeline pipeline{.name = required(element, "name"),
                      .manager = manager,
                      .isDefault = equalsIgnoreAsciiCase(attribute(element, "default"), "true")};
    pipeline.place = place(element, pipeline.name);
    for (const Element& list : element.children) {
      if (sameKey(list.name, "script")) {
        problems_.error(place(list, pipeline.name), "a scripted pipeline can't run; list <stages>");
      } else if (isKnown(list, list.name, {"stages", "branches", "description"})) {
        for (const Element& item : list.children) readStep(item, pipeline);
      }
    }
    found_.pipelines.push_back(std::move(pipeline));
  }

  void readStep(const Element& item, Pipeline& pipeline) {
    if (!isKnown(item, item.name, {"stage", "branch"})) return;
    if (sameKey(item.name, "stage")) {
      checkAttributes(item, {"component", "enable"});
      if (equalsIgnoreAsciiCase(attribute(item, "enable"), "false")) return;
      pipeline.stages.push_back(
          {required(item, "component"), place(item, pipeline.name + ".stages")});
      return;
    }
    checkAttributes(item, {"event", "pipeline", "pipelineManager"});
    if (!attribute(item, "stage").empty()) {
      problems_.error(place(item, pipeline.name + ".branches"),
                      "a branch can't enter at a stage; make that stage the start of a pipeline");
    }
    const std::string manager = attribute(item, "pipelineManager");
    // With a manager alone, it leads to that manager's default pipeline.
    pipeline.branches.push_back(
        {.event = required(item, "event"),
         .pipeline = manager.empty() ? required(item, "pipeline") : attribute(item, "pipeline"),
         .manager = manager,
         .place = place(item, pipeline.name + ".branches")});
  }

  const Document& document_;
  Problems& problems_;
  Imported found_;
};

std::optional<Imported> importAspire(const Document& document, Problems& problems) {
  const std::string_view text = withoutBom(document.text);
  const bool isUtf16Xml = text.starts_with("\xFF\xFE<") || text.starts_with({"\xFE\xFF\0<", 4});
  if (!trim(text).starts_with('<') && !isUtf16Xml) return std::nullopt;
  // XML allows nothing before its declaration, though an editor may leave an empty line there.
  const Result<Element> root = xml::parseElement(
      trim(text).starts_with("<?xml") ? trim(text) : text, xml::Encoding::kAsDeclared);
  if (root) return AspireReader(document, problems).read(*root);
  problems.error({document.file}, root.error().message);
  return Imported{};
}

const ImporterRegistration kAspire(importAspire);

}  // namespace
}  // namespace millrace
