#include "bolts/action/format/format_operation.h"

#include <fmt/core.h>

#include <algorithm>

#include "bolts/action/format/data_type.h"
#include "bolts/action/format/joined_text.h"
#include "formats/document_body.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using Kind = Value::Kind;
using Source = MarkedText::Source;

// What is there already keeps its type.
Kind kindFor(const Value* present, Kind declared) {
  if (present == nullptr || present->kind() == Kind::kNull) return declared;
  return present->kind() == Kind::kOther ? Kind::kString : present->kind();
}

// QBroker takes a null in either list as an entry that is absent.
void replaceNulls(Setting& operation, Problems& problems) {
  const Setting* name = operation.find("FieldName");
  if (name == nullptr) name = operation.find("FiledName");
  for (Setting& list : operation.children) {
    for (Setting& item : list.children) {
      if (item.kind != Setting::Kind::kNull) continue;
      if (item.text.empty()) problems.error(item.place, "is blank; put ##name## in quotes");
      const bool isOwnValue =
          name && sameKey(list.key, "Template") && &item == list.children.data();
      item = Setting::scalar("", isOwnValue ? "##" + name->text + "##" : "", item.place);
    }
  }
}

}  // namespace

// The operation at work on one message.
class FormatOperation::Run {
 public:
  Run(const FormatOperation& operation, Message& message)
      : operation_(operation), message_(message) {}

  Result<> run() {
    const bool isMap = message_.type() == BodyType::kMap;
    if (isMap && !operation_.mapKey_.empty()) {
      Result<Entries> entries = message_.map();
      if (!entries) return entries.error();
      map_ = *std::move(entries);
    } else if (operation_.setsBody_ && message_.type() != BodyType::kText) {
      if (isMap) return {};
      if (Result<> fits = checkHoldsText(message_, "text"); !fits) return fits;
    }
    if (operation_.constant_.isSet()) return store(operation_.constant_, operation_.spellsText_);
    static thread_local JoinedText text;
    text.clear();
    for (const Piece& piece : operation_.pieces_) {
      if (piece.edits.empty()) {
        addPlain(piece, text);
      } else if (Result<> done = addEdited(piece, text); !done) {
        return done;
      }
    }
    if (lacksEntry_) return Error{fmt::format("the map has no entry \"{}\"", operation_.mapKey_)};
    bool isText = false;
    Bytes joined = text.join(isText);
    return store(std::move(joined), isText);
  }

 private:
  std::string_view body() {
    if (message_.type() != BodyType::kMap) return bodyText(message_, scratch_);
    if (!map_) return {};
    const Value* entry = findEntry(*map_, operation_.mapKey_);
    lacksEntry_ = entry == nullptr;
    return lacksEntry_ ? "" : entry->text(scratch_);
  }

  template <class Add>
  void fill(const Piece& piece, Add add) {
    const auto addField = [&](const Field& field, bool isBody) {
      if (isBody) return add(body(), Source::kBody);
      add(field.textOrNull(message_, scratch_), Source::kValue);
    };
    if (!piece.text) return addField(operation_.field_, operation_.setsBody_);
    for (const Template::Variable& variable : piece.text->variables()) {
      add(variable.before, Source::kDefinition);
      addField(variable.field, variable.field.isBodyOf(message_));
    }
    add(piece.text->ending(), Source::kDefinition);
  }

  void addPlain(const Piece& piece, JoinedText& out) {
    fill(piece, [&](std::string_view text, Source source) {
      if (text.empty()) return;
      const Escape escape = source == Source::kValue ? operation_.escape_ : Escape::kNone;
      if (escape != Escape::kNone || text.data() == scratch_.data()) {
        return out.write([&](std::string& written) { appendEscaped(written, text, escape); });
      }
      const bool isText = source == Source::kDefinition
                              ? operation_.spellsText_
                              : source == Source::kBody && message_.type() == BodyType::kText;
      isText ? out.referToText(text) : out.refer(text);
    });
  }

  [[gnu::noinline]] Result<> addEdited(const Piece& piece, JoinedText& out) {
    MarkedText text;
    MarkedText edited;
    fill(piece, [&](std::string_view part, Source source) { text.append(part, source); });
    // The missing entry is the error, and not what an edit makes of its absence.
    if (lacksEntry_) return {};
    for (const Substitution& edit : piece.edits) {
      if (Result<> done = edit.apply(text, edited); !done) return done;
      std::swap(text, edited);
    }
    out.write([&](std::string& written) { text.appendTo(written, operation_.escape_); });
    return {};
  }

  Result<> store(Bytes text, bool isText) {
    if (!operation_.setsBody_ || map_) return storeValue(text, isText);
    const bool isBytes = message_.type() == BodyType::kBytes;
    if (!isBytes && !isText) return Error{"the result is not UTF-8 text"};
    message_.setBody(std::move(text), isBytes ? BodyType::kBytes : BodyType::kText);
    return {};
  }

  [[gnu::noinline]] Result<> storeValue(const Bytes& text, bool isText) {
    const Field& field = operation_.field_;
    const Value* present = operation_.setsBody_ ? findEntry(*map_, operation_.mapKey_)
                                                : message_.property(field.name());
    const Kind kind = field.isHeader() ? Kind::kString : kindFor(present, operation_.dataType_);
    Result<Value> value =
        kind == Kind::kString && isText ? Value::string(text) : readAs(text, kind);
    if (!value) return value.error();
    if (!operation_.setsBody_) return field.set(message_, *std::move(value));
    setEntry(*map_, Bytes::copy(operation_.mapKey_), *std::move(value));
    message_.setMap(*map_);
    return {};
  }

  const FormatOperation& operation_;
  Message& message_;
  std::optional<Entries> map_;
  bool lacksEntry_ = false;
  std::string scratch_;
};

void FormatOperation::describe(Keys& keys) {
  keys.rewriteFirst(replaceNulls);
  keys.required("FieldName", fieldName_, "The header or property to set, or `body`.")
      .alias("FiledName");
  keys.optional("Template", templates_,
                "Pieces with `##name##` variables, which are joined. The default is the field's "
                "own value.");
  keys.optional("Substitution", substitutions_,
                "Each edits the piece at its own position, or the last one before that.");
  keys.optional("DataType", dataType_, "The type of a new property or map entry.");
  keys.optional("MapKey", mapKey_, "In a map message, the entry that `body` stands for.");
  keys.optional("Escape", givenEscape_,
                "How values are escaped. For a body the default goes by how the template begins.");
}

void FormatOperation::check(const Given& given) {
  field_ = Field(fieldName_);
  setsBody_ = fieldName_ == "body";
  if (given.has("FieldName") && fieldName_.empty()) given.error("FieldName", "give a name");
  if (const Result<> settable = field_.checkSettable(); !settable) {
    given.error("FieldName", settable.error().message);
  }
  // JMS has these two types for map entries alone.
  if (!setsBody_ && (dataType_ == Kind::kChar || dataType_ == Kind::kBinary)) {
    dataType_ = Kind::kString;
  }
  for (size_t i = 0; i < std::max(templates_.size(), substitutions_.size()); ++i) {
    if (i < templates_.size() && (i == 0 || !templates_[i].empty())) {
      pieces_.push_back({Template(templates_[i])});
    }
    if (pieces_.empty()) pieces_.emplace_back();
    if (i < substitutions_.size() && substitutions_[i]) {
      pieces_.back().edits.push_back(substitutions_[i]);
    }
  }
  if (!given.has("Template") && !given.has("Substitution")) {
    given.warn({}, "has neither Template nor Substitution, so it does nothing");
  }
  std::string joined;
  for (const std::string& text : templates_) joined += text;
  spellsText_ = std::ranges::all_of(templates_, isUtf8);
  escape_ = givenEscape_.value_or(setsBody_ ? formatOf(joined) : Escape::kNone);
  if (substitutions_.empty() && Template(joined).isConstant()) constant_ = Bytes::copy(joined);
}

void FormatOperation::escapeBodyAs(Escape escape) {
  if (setsBody_ && !givenEscape_) escape_ = escape;
}

Result<> FormatOperation::apply(Message& message) const {
  if (pieces_.empty()) return {};
  Result<> done = Run(*this, message).run();
  if (!done) done = Error{fmt::format("cannot set {}: {}", fieldName_, done.error().message)};
  return done;
}

}  // namespace millrace
