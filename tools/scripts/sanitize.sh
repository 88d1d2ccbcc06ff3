#!/usr/bin/env bash
# Long checks that CI leaves out, on a Clang build with AddressSanitizer and UBSan.
#   sanitize.sh tests [SUITE]...   the suites that need no broker, scheduler or browser
#   sanitize.sh fuzz [SECONDS]     each parser under libFuzzer, for 60 s by default
source "$(dirname "$0")/common.sh"

mode=${1:-}
if [[ $mode != tests && $mode != fuzz ]]; then
  sed -n '2,4s/^# //p' tools/scripts/sanitize.sh >&2
  exit 2
fi
shift

mapfile -t packages < <(packages_for build test)
install_packages "${packages[@]}" clang-22 libclang-rt-22-dev llvm-22
folder=build-address
flags="-O1 -w -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
# RapidJSON 1.1 adds to a null pointer as it grows its stack, and needs delayed template parsing.
flags+=" -fno-sanitize=pointer-overflow -fdelayed-template-parsing"
cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DMILLRACE_TESTS=ON -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="$flags"

if [[ $mode == fuzz ]]; then
  cmake --build "$folder" --parallel "$(nproc)" --target millrace_fuzz
  for target in $("$folder/millrace_fuzz"); do
    mkdir -p "$folder/corpus/$target"
    MILLRACE_FUZZ=$target "$folder/millrace_fuzz" -max_total_time="${1:-60}" -timeout=10 \
      -max_len=2048 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
      -artifact_prefix="$folder/$target-" "$folder/corpus/$target"
  done
else
  (($#)) || set -- topology simulation formats spouts bolts tools end_to_end
  cmake --build "$folder" --parallel "$(nproc)" --target millrace "${@/%/_tests}"
  # The sanitizer's own memory is more than that one test allows.
  for suite in "$@"; do
    "$folder/${suite}_tests" --gtest_brief=1 --gtest_filter='-*LargerThanTheMemory*'
  done
fi
