#include "formats/xml/parser.h"

#include "formats/xml/parse_guard.h"

namespace millrace::xml {
namespace {

// XML_PARSE_HUGE lifts libxml2's fixed limits on depth, text and entities. Ours take their place.
constexpr int kOptions =
    XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_DTDATTR | XML_PARSE_HUGE | XML_PARSE_COMPACT;
constexpr size_t kMostKeptNameBytes = size_t{256} << 10;

struct FreeParser {
  void operator()(xmlParserCtxt* parser) const {
    xmlFreeDoc(parser->myDoc);
    xmlFreeParserCtxt(parser);
  }
};
using Parser = std::unique_ptr<xmlParserCtxt, FreeParser>;

// libxml2 must be set up before two threads can use it.
const bool kInitialised = (xmlInitParser(), true);

Parser guarded(xmlParserCtxt* parser) {
  if (!parser) throw std::bad_alloc();
  installGuards(*parser->sax);
  return Parser(parser);
}

// An encoding error is raised with no parser, and would be printed. The parser reports it again.
void silenceThisThread() {
  xmlSetStructuredErrorFunc(nullptr, [](void* /*data*/, xmlError* /*error*/) {});
}

// Hands libxml2 a text as it asks for it, and ends it early once it is refused.
struct Reading {
  static int next(void* self, char* buffer, int room) {
    auto& [parser, progress, rest] = *static_cast<Reading*>(self);
    size_t size = rest.copy(buffer, room);
    // libxml2 would overlook a `]]>` that is cut in two.
    const size_t beforeBrackets = rest.substr(0, size).find_last_not_of(']') + 1;
    if (size < rest.size() && beforeBrackets > 0) size = beforeBrackets;
    rest.remove_prefix(size);
    return progress.mayReadOn(parser, size) ? static_cast<int>(size) : 0;
  }

  const xmlParserCtxt& parser;
  Progress& progress;
  std::string_view rest;
};

}  // namespace

Result<Ref<Tree>> parseTree(std::string_view text, Encoding encoding) {
  if (text.empty()) return Error{malformedAt(1, 1, "the body is empty")};
  Progress progress;
  if (auto admitted = progress.admit(text); !admitted) return admitted.error();

  static thread_local Parser kept;
  Parser parser = kept ? std::move(kept) : guarded(xmlNewParserCtxt());
  silenceThisThread();
  parser->_private = &progress;
  parser->options = 0;
  progress.earlierNames = xmlDictSize(parser->dict);
  Reading reading{*parser, progress, text};
  xmlDoc* document =
      xmlCtxtReadIO(parser.get(), Reading::next, nullptr, &reading, nullptr, nullptr,
                    kOptions | (encoding == Encoding::kUtf8 ? XML_PARSE_IGNORE_ENC : 0));
  auto tree = makeRef<Tree>(document, std::move(progress.findings));
  // A parser that failed is not used again: a reset leaves some of its state behind.
  if (!document || !progress.error.empty()) return progress.failure();
  // libxml2 takes a NUL after the root element for the end, whatever follows it.
  if (const xmlParserInput* input = parser->input; input->cur < input->end) {
    return Error{malformedAt(input->line, input->col, "a NUL follows its root element")};
  }
  if (xmlDictGetUsage(parser->dict) + text.size() < kMostKeptNameBytes) kept = std::move(parser);
  return tree;
}

struct PushParser::State {
  Parser parser = guarded(xmlCreatePushParserCtxt(nullptr, nullptr, nullptr, 0, nullptr));
  Progress progress;
};

PushParser::PushParser() : state_(std::make_unique<State>()) {
  state_->parser->_private = &state_->progress;
  xmlCtxtUseOptions(state_->parser.get(), kOptions);
}

PushParser::~PushParser() = default;

Result<> PushParser::feed(std::string_view piece, bool last) {
  auto& [parser, progress] = *state_;
  if (auto admitted = progress.admit(piece); !admitted) return admitted;
  if (!progress.mayReadOn(*parser, piece.size())) return progress.failure();
  silenceThisThread();
  const int code =
      xmlParseChunk(parser.get(), piece.data(), static_cast<int>(piece.size()), last ? 1 : 0);
  if (code == XML_ERR_INVALID_ENCODING && progress.error.empty()) {
    return Error{"malformed XML: its bytes are not in the encoding that it declares"};
  }
  if (!progress.error.empty() || !parser->wellFormed) return progress.failure();
  return {};
}

xmlDoc* PushParser::document() const {
  return state_->parser->myDoc;
}

xmlNode* PushParser::openElement() const {
  return state_->parser->node;
}

const Findings& PushParser::findings() const {
  return state_->progress.findings;
}

}  // namespace millrace::xml
