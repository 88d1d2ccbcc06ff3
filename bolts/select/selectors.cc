#include "bolts/select/selectors.h"

#include <fmt/core.h>

#include <unordered_map>

#include "formats/document_body.h"
#include "formats/regex/regex.h"
#include "formats/template.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

class PatternSelector final : public Selector {
 public:
  PatternSelector(Template pattern, Regex fixed)
      : pattern_(std::move(pattern)), fixed_(std::move(fixed)) {}

  std::string describe() const override {
    return fmt::format("the Pattern \"{}\"", pattern_.source());
  }

  Result<> select(const Message& document, const Message& variables, Selection& out) override {
    if (document.type() == BodyType::kObject) return checkHoldsText(document, "text to match");
    if (pattern_.isConstant()) return addMatches(fixed_, 0, document, out);
    const Result<const Regex*> regex = filledFrom(variables);
    if (!regex) return regex.error();
    return addMatches(**regex, std::min<size_t>((*regex)->groupCount(), 1), document, out);
  }

 private:
  // Compiling costs as much as dozens of messages, and most variables have few values.
  static constexpr size_t kMostCompiled = 64;

  Result<const Regex*> filledFrom(const Message& variables) {
    filled_.clear();
    pattern_.append(filled_, variables, Escape::kRegex);
    if (const auto known = compiled_.find(filled_); known != compiled_.end()) return &known->second;
    Result<Regex> regex = Regex::parse(filled_);
    if (!regex) return regex.error();
    if (compiled_.size() == kMostCompiled) compiled_.erase(compiled_.begin());
    return &compiled_.emplace(filled_, *std::move(regex)).first->second;
  }

  static Result<> addMatches(const Regex& regex, size_t group, const Message& document,
                             Selection& out) {
    std::string scratch;
    const std::string_view text = bodyText(document, scratch);
    const bool isBody = text.data() == document.body().data();
    // RE2 would pass over what is not UTF-8, and so cut items short without a word.
    if (document.type() != BodyType::kText && !isUtf8(text)) {
      return Error{"the content is not UTF-8, so a Pattern can't match it"};
    }
    for (RegexMatches matches(regex, withoutBom(text), group);
         !out.isTooLarge() && matches.next();) {
      const std::string_view item = matches.group(group);
      if (item.empty()) continue;
      if (isBody) {
        out.addSlice(item);
      } else {
        out.addCopy(item);
      }
    }
    return out.checkSize();
  }

  Template pattern_;
  Regex fixed_;
  std::string filled_;
  std::unordered_map<std::string, Regex> compiled_;
};

template <class Path>
class PathSelector : public Selector {
 public:
  explicit PathSelector(Path path) : path_(std::move(path)) {}

  std::string describe() const override {
    return fmt::format("the {} \"{}\"", Path::kTypeName, path_.text());
  }
  Result<> select(const Message& document, const Message& variables, Selection& out) override {
    return path_.select(document, variables, out);
  }

 protected:
  Path path_;
};

class XPathSelector final : public PathSelector<XPath> {
 public:
  XPathSelector(XPath path, size_t mostRecordBytes)
      : PathSelector(std::move(path)), mostRecordBytes_(mostRecordBytes) {}

  bool canStream() const override { return path_.canStream(); }
  Result<std::unique_ptr<PieceSelector>> stream(const Message& variables) override {
    return path_.stream(variables, mostRecordBytes_);
  }

 private:
  size_t mostRecordBytes_;
};

class FailingSelector final : public Selector {
 public:
  explicit FailingSelector(Error error) : error_(std::move(error)) {}

  std::string describe() const override { return "the path"; }
  Result<> select(const Message& /*document*/, const Message& /*variables*/,
                  Selection& /*out*/) override {
    return error_;
  }

 private:
  Error error_;
};

}  // namespace

Result<std::unique_ptr<Selector>> makePatternSelector(std::string_view pattern) {
  Template parsed(pattern);
  // A digit is right wherever a value can stand: alone, in a class, or as a count.
  std::string trial;
  parsed.appendWith(trial, [&](const Field& /*field*/) { trial += '1'; });
  Result<Regex> regex = Regex::parse(trial);
  if (regex) {
    return std::unique_ptr<Selector>(
        std::make_unique<PatternSelector>(std::move(parsed), *std::move(regex)));
  }
  if (parsed.isConstant()) return regex.error();
  return Error{fmt::format("with 1 for each variable, \"{}\" is a {}", excerpt(pattern, 200),
                           regex.error().message)};
}

std::unique_ptr<Selector> makeXPathSelector(XPath path, size_t mostRecordBytes) {
  return std::make_unique<XPathSelector>(std::move(path), mostRecordBytes);
}

std::unique_ptr<Selector> makeJsonPathSelector(JsonPath path) {
  return std::make_unique<PathSelector<JsonPath>>(std::move(path));
}

std::unique_ptr<Selector> makeFailingSelector(Error error) {
  return std::make_unique<FailingSelector>(std::move(error));
}

}  // namespace millrace
