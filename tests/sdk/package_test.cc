#include "tests/sdk/sdk_test.h"

// Millrace as a user gets it, and the examples, all outside the checkout.
namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Package : public SdkTest {
 protected:
  void expectTheMainJobToRun(const std::string& examples) const {
    EXPECT_THAT(shell("cd " + examples + R"(/orders
      millrace send $BROKER_URL --queue orders < orders.jsonl
      millrace run orders.yaml --until-idle 1
      for queue in shipping:3 alerts:1 orders.dead:1; do
        echo "== $queue"
        millrace receive $BROKER_URL --queue ${queue%:*} --count ${queue#*:} --timeout 30
      done)"),
                ContainsRegex("shipping:3.*rug.*alerts:1.*[{].*orders.dead:1.*stool"));
  }

  void expectWordsToBeCounted(const std::string& program) const {
    EXPECT_EQ(shell("echo to be or not to be | " + program + " run --workers 2 | sort"),
              "be 1\nbe 2\nnot 1\nor 1\nto 1\nto 2\n");
  }
};

TEST_F(Package, TheDebInstallsAndServesAPluginAndAProgram) {
  // Into a root of its own, whose dpkg knows what this machine has, and so checks the dependencies.
  EXPECT_THAT(shell(R"(cpack --config $BUILD/CPackConfig.cmake -B . >&2
    mkdir -p root/var/lib/dpkg/{info,updates}; cp /var/lib/dpkg/status root/var/lib/dpkg
    PATH=$PATH:/usr/sbin:/sbin dpkg --root=root --log=dpkg.log --force-not-root -i millrace_*.deb >&2
    dpkg-deb --field millrace_*.deb Depends)"),
              AllOf(HasSubstr("libzmq5"), HasSubstr("libqpid-proton"), Not(HasSubstr("-dev"))));
  programs = folder.path("root/usr/bin");
  const std::string examples = folder.path("root/usr/share/doc/millrace/examples");
  expectTheMainJobToRun(examples);

  EXPECT_EQ(
      shell(
          R"({ millrace init --plugin mine; cd mine; cmake -S . -B build -G Ninja; ninja -C build; } >&2
    millrace run topology.yaml)"),
      "kettle\n\"teapot, blue\"\nlamp\n");

  shell("cmake -S " + examples + "/word_count -B words -G Ninja; ninja -C words");
  expectWordsToBeCounted("words/word_count");
  EXPECT_THAT(shell(R"(echo hello > in.txt; trap 'millrace kill words --wait 0' EXIT
    TEXT=in.txt COUNTS=out.txt words/word_count submit
    words/word_count scale words count=2
    timeout 60 sh -c 'until grep -qs "hello 1" out.txt; do sleep 0.05; done'
    millrace scale words count=3 2>&1 || true)"),
              HasSubstr("built into a program"));

  EXPECT_THAT(
      shell(R"(cd root/usr/include; for header in millrace/*.h; do echo "#include <$header>"; done |
    c++ -std=c++20 -x c++ -I. -Imillrace/parts -fsyntax-only -MD -MF - -)"),
      AllOf(HasSubstr("harness.h"), Not(ContainsRegex("zmq|protobuf|[.]pb[.]h|/fmt/"))));
  EXPECT_THAT(shell("cd root/usr/share; groff -man -ww -Tascii -P-cbou man/man1/millrace.1 2>&1"),
              AllOf(HasSubstr("--until-idle"), Not(HasSubstr("warning:"))));
  EXPECT_EQ(
      shell(
          R"(script=root/usr/share/bash-completion/completions/millrace; shellcheck $script; . $script
    COMP_WORDS=(millrace val) COMP_CWORD=1; _millrace; echo $COMPREPLY
    COMP_WORDS=(millrace run --unt) COMP_CWORD=2; _millrace; echo $COMPREPLY)"),
      "validate\n--until-idle\n");
  EXPECT_EQ(
      shell(
          R"(sed "s|^ExecStart=|&$PWD/root/usr/bin/|" root/usr/lib/systemd/system/millrace@.service > millrace@a.service
    systemd-analyze verify --man=no ./millrace@a.service 2>&1)"),
      "");
}

TEST_F(Package, FetchContentBuildsItFromAGitUrl) {
  folder.write("user/CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.25)
project(User CXX)
include(FetchContent)
FetchContent_Declare(Millrace GIT_REPOSITORY file://$ENV{SCRATCH}/origin GIT_TAG main
  SOURCE_DIR $ENV{SCRATCH}/clone BINARY_DIR $ENV{SCRATCH}/clone/build PATCH_COMMAND mkdir -p build
  OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(Millrace)
add_subdirectory(word_count)
)");
  // Compiles from where the project's own build does, so that ccache knows every file.
  folder.write("cached", R"(#!/bin/bash
for word; do
  [[ ($last == -o || $last == -MF) && $word != /* ]] && word=$PWD/$word
  words+=("$word") last=$word
done
cd "$SCRATCH/clone/build" && CCACHE_BASEDIR=$SCRATCH/clone exec ccache "${words[@]}"
)");
  shell(R"(chmod +x cached; git init -q -b main origin
    tar -C $SOURCE --exclude=./.git --exclude='./build*' --exclude=./.cache -c . | tar -C origin -x --no-same-owner
    git -C origin add -A; git -C origin -c user.name=test -c user.email=test@example.com commit -qm Copy
    cp -r $SOURCE/examples/word_count user
    cmake -S user -B built -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=$PWD/cached -DCMAKE_COMPILE_WARNING_AS_ERROR=)" MILLRACE_WERROR
        R"(
    cmake --build built --parallel $(nproc))");
  ASSERT_FALSE(HasFailure());
  programs = folder.path("clone/build");
  expectTheMainJobToRun("clone/examples");
  expectWordsToBeCounted("built/word_count/word_count");
}

using Examples = SdkTest;

TEST_F(Examples, InitWritesATopologyThatRunsAndNeverOverwrites) {
  EXPECT_EQ(shell("millrace init >&2; millrace run topology.yaml"),
            "{\"sku\":\"kettle\"}\n{\"sku\":\"teapot\"}\n{\"sku\":\"lamp\"}\n");
  expectRefusal("millrace init --plugin", "topology.yaml exists");
  EXPECT_EQ(folder.read("fields.cc"), "");
}

TEST_F(Examples, SplitProcessAggregateGivesEachOrderBack) {
  EXPECT_THAT(
      shell("cp $SOURCE/examples/split_aggregate/* .; millrace run topology.yaml | sort"),
      AllOf(
          HasSubstr(
              R"(<order><item checked="yes">kettle</item><item checked="yes">teapot</item></order>)"),
          HasSubstr(R"(<order><item checked="yes">lamp</item></order>)")));
}

TEST_F(Examples, ThePythonBoltRunsOnPystorm) {
  EXPECT_EQ(shell(R"(PYTHONPATH=$($SOURCE/tools/scripts/install-pystorm.sh); export PYTHONPATH
    cp $SOURCE/examples/python_bolt/* .
    echo to be | PYTHON=/usr/bin/python3 millrace run topology.yaml)"),
            "to\nbe\n");
}

TEST_F(Examples, APystormBatchingBoltRunsOnTicks) {
  folder.write("batch.py", R"py(
from pystorm import BatchingBolt
class Join(BatchingBolt):
    def process_batch(self, key, tups):
        self.emit(["+".join(tup.values.body for tup in tups)])
Join().run()
)py");
  folder.write("batch.yaml", R"(
spouts: [{id: in, type: file, path: in.txt, format: lines}]
bolts:
  - {id: join, type: shell, command: [/usr/bin/python3, batch.py], tick: 500ms}
  - {id: out, type: file, path: stdout, format: lines}
streams: [{from: in, to: join}, {from: join, to: out}]
)");
  folder.write("in.txt", "a\nb\nc\n");
  EXPECT_EQ(shell("PYTHONPATH=$($SOURCE/tools/scripts/install-pystorm.sh) millrace run batch.yaml"),
            "a+b+c\n");
}

TEST_F(Examples, TheSchemaAcceptsEveryTopologyShownAndRefusesMistakes) {
  folder.write("check.py", R"py(
import glob, json, re, sys, jsonschema, yaml
schema = json.load(sys.stdin)
jsonschema.Draft7Validator.check_schema(schema)
errors = lambda text: list(jsonschema.Draft7Validator(schema).iter_errors(yaml.safe_load(text)))
shown = [open(path).read() for path in glob.glob(sys.argv[1] + "examples/*/*.yaml")]
for page in glob.glob(sys.argv[1] + "docs/*.md"):
    shown += [b for b in re.findall("```yaml(.*?)```", open(page).read(), re.S) if "\nspouts:" in b]
assert len(shown) > 10
for text in shown + ["BOLTS: []", "bolts: [{id: a, type: mine, any: 1}]", "config: {topology_workers: '${N}'}"]:
    assert not errors(text), (text, errors(text))
for text in ["bolt: []", "config: {topology.workers: many}", "spouts: [{id: a, type: jms, qeueu: q}]",
             "bolts: [{id: a, type: file, format: csv}]", "bolts: [{id: a, type: select, Ruleset: [{XPth: a}]}]"]:
    assert errors(text), text
)py");
  shell("millrace schema | /usr/bin/python3 check.py $SOURCE");
}

}  // namespace
}  // namespace millrace::test
