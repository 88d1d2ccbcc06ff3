#!/usr/bin/env bash
# Long checks that CI leaves out, on Clang builds with sanitizers.
#   sanitize.sh tests [SUITE]...     the suites that need no server, under ASan and UBSan
#   sanitize.sh threads [SUITE]...   those of them that start threads, under ThreadSanitizer
#   sanitize.sh fuzz [SECONDS]       each parser under libFuzzer, for 60 s by default
source "$(dirname "$0")/common.sh"

# Builds these targets in $folder, with $flags.
build_sanitized() {
  local packages
  mapfile -t packages < <(packages_for build test)
  install_packages "${packages[@]}" clang-22 libclang-rt-22-dev llvm-22
  # RapidJSON 1.1 needs delayed template parsing.
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DMILLRACE_TESTS=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="-O1 -g1 -w -fdelayed-template-parsing $flags"
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

# Reports go to files, since a test may keep a child's stderr to itself, or never see its status.
run_suites() {
  local reports=$PWD/$folder/reports suite status=0
  build_sanitized millrace "${@/%/_tests}"
  rm -rf "$reports" && mkdir "$reports"
  # ZeroMQ is not instrumented, so its own locking can't be seen.
  echo called_from_lib:libzmq.so >"$folder/suppressions"
  export TSAN_OPTIONS="log_path=$reports/thread suppressions=$PWD/$folder/suppressions"
  export ASAN_OPTIONS="log_path=$reports/address"
  export UBSAN_OPTIONS="log_path=$reports/undefined print_stacktrace=1"
  # The sanitizer's own memory is more than the first allows. In the second, libxml2 leaks the
  # node set that it drops.
  local left_out='*LargerThanTheMemory*:*MoreNodesThanLibxml2CanHold'
  for suite in "$@"; do
    "$folder/${suite}_tests" --gtest_brief=1 --gtest_filter="-$left_out" || status=1
  done
  if grep -r . "$reports" -h; then status=1; fi
  return "$status"
}

run_fuzzers() {
  local target status=0
  build_sanitized millrace_fuzz
  for target in $("$folder/millrace_fuzz"); do
    echo "Fuzzing $target"
    mkdir -p "$folder/corpus/$target"
    MILLRACE_FUZZ=$target "$folder/millrace_fuzz" -max_total_time="$1" -timeout=10 \
      -max_len=2048 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
      -artifact_prefix="$folder/$target-" "$folder/corpus/$target" || status=1
  done
  return "$status"
}

folder=build-address
# RapidJSON 1.1 adds to a null pointer as it grows its stack.
flags="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-sanitize=pointer-overflow"
mode=${1:-}
shift || true
case $mode in
  tests)
    (($#)) || set -- topology simulation formats spouts bolts tools end_to_end
    run_suites "$@"
    ;;
  threads)
    folder=build-threads flags=-fsanitize=thread
    (($#)) || set -- bolts end_to_end
    run_suites "$@"
    ;;
  fuzz) run_fuzzers "${1:-60}" ;;
  *)
    sed -n '2,5s/^# //p' tools/scripts/sanitize.sh >&2
    exit 2
    ;;
esac
