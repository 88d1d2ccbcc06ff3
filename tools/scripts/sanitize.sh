#!/usr/bin/env bash
# Long checks that CI leaves out. Each builds with Clang in a folder of its own.
#   sanitize.sh address [SUITE]...   the suites under AddressSanitizer and UBSan
#   sanitize.sh thread [SUITE]...    the suites under ThreadSanitizer
#   sanitize.sh fuzz [SECONDS]       each parser under libFuzzer, for 60 s by default
source "$(dirname "$0")/common.sh"

mode=${1:-}
case $mode in
  address | fuzz) folder=build-address flags="-fsanitize=address,undefined,fuzzer-no-link" ;;
  thread) folder=build-thread flags="-fsanitize=thread" ;;
  *) sed -n '2,5s/^# //p' "$0" >&2 && exit 2 ;;
esac
shift

mapfile -t packages < <(packages_for build test)
install_packages "${packages[@]}" clang-22 libclang-rt-22-dev llvm-22
# RapidJSON 1.1 adds to a null pointer as it grows its stack, and needs delayed template parsing.
cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DMILLRACE_TESTS=ON -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="-O1 $flags -fno-sanitize-recover=all -fno-sanitize=pointer-overflow -fdelayed-template-parsing -w"

if [[ $mode == fuzz ]]; then
  cmake --build "$folder" --parallel "$(nproc)" --target millrace_fuzz
  for target in $("$folder/millrace_fuzz"); do
    mkdir -p "$folder/corpus/$target"
    MILLRACE_FUZZ=$target "$folder/millrace_fuzz" -max_total_time="${1:-60}" -timeout=10 -max_len=2048 \
      -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$folder/$target-" "$folder/corpus/$target"
  done
else
  (($#)) || set -- topology simulation fuzz formats spouts bolts tools end_to_end
  cmake --build "$folder" --parallel "$(nproc)" --target millrace "${@/%/_tests}"
  for suite in "$@"; do "$folder/${suite}_tests" --gtest_brief=1; done
fi
