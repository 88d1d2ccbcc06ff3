#!/usr/bin/env bash
# Installs what is missing, builds with warnings as errors, and runs the tests and the linters.
source "$(dirname "$0")/common.sh"

mapfile -t packages < <(packages_for build test)
install_packages "${packages[@]}"
brokers=$(tools/scripts/install-brokers.sh)
eval "$brokers"
schedulers=$(tools/scripts/install-schedulers.sh)
eval "$schedulers"

tools/scripts/install-pystorm.sh >/dev/null

build -DMILLRACE_TESTS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
tools/scripts/lint.sh
