// A topology in code:  echo to be or not to be | build/word_count run
#include <millrace/bolt.h>
#include <millrace/topology.h>

#include <sstream>
#include <unordered_map>

namespace {

using namespace millrace;

// Gives the bolt one stream, called `default`.
struct OneStream : BasicBolt {
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }
};

struct SplitWords final : OneStream {
  Status process(const Tuple& input, Emitter& out) override {
    std::istringstream words(input.message().body().str());
    for (std::string word; words >> word;) out.emit(Message(Bytes::copy(word)));
    return Status::ok();
  }
};

// Emits each word with its count so far. A line that is replayed counts again.
struct CountWords final : OneStream {
  Status process(const Tuple& input, Emitter& out) override {
    const std::string word = input.message().body().str();
    out.emit(Message(Bytes::copy(word + " " + std::to_string(++counts[word]))));
    return Status::ok();
  }

  std::unordered_map<std::string, uint64_t> counts;
};

}  // namespace

int main(int count, char** words) {
  TopologyBuilder builder("words");
  builder.setSpout("lines", "file", "{path: '${TEXT:-stdin}', format: lines}");
  builder.setBolt<SplitWords>("split").parallelism(2).shuffleGrouping("lines");
  builder.setBolt<CountWords>("count").parallelism(4).fieldsGrouping("split", {"body"});
  builder.setBolt("out", "file", "{path: '${COUNTS:-stdout}', format: lines}")
      .shuffleGrouping("count");
  return runProgram(builder, count, words);
}
