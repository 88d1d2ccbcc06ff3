#!/usr/bin/env bash
# Checks every source file's format and lint. It needs a finished build with the tests in ./build.
source "$(dirname "$0")/common.sh"

folders=(topology formats spouts bolts deploy tools sdk tests examples)
find "${folders[@]}" \( -name '*.cc' -o -name '*.h' \) -print0 |
  xargs -0 clang-format-22 --dry-run --Werror
shellcheck --external-sources --source-path=SCRIPTDIR .ci/run tools/scripts/*.sh tools/peers/*.sh
# Debian's eslint must find its modules under any build of Node.
NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 deploy/dashboard/page
tsc --project deploy/dashboard/page/jsconfig.json
/usr/bin/python3 -m flake8 examples
/usr/bin/python3 -m mypy --cache-dir build/mypy --disallow-untyped-defs --ignore-missing-imports examples

passed=${XDG_CACHE_HOME:-$HOME/.cache}/millrace/lint
mkdir -p "$passed"
settings=$(clang-tidy-22 --version && cat .clang-tidy cmake/settings.cmake proto/*.proto)
export passed settings

# A file is linted again only if it, a header of ours that it includes, or the settings have changed.
tidy() {
  local included key
  included=$(c++ -std=c++20 -MM -MG -nostdinc -I. -Isdk "$1" | grep -oE '[^ ]+\.(cc|h)\b')
  key=$({
    echo "$settings"
    for file in $included; do [[ ! -f $file ]] || cat "$file"; done
  } | sha256sum | cut -c1-40)
  [[ -f $passed/$key ]] && return
  clang-tidy-22 -p build --quiet --extra-arg=-Wno-unknown-warning-option "$1" && touch "$passed/$key"
}
export -f tidy

# shellcheck disable=SC2016 # The inner shell expands it.
find "${folders[@]}" -name '*.cc' -print0 | xargs -0 -n1 -P"$(nproc)" bash -c 'tidy "$0"'
echo "Format and lint are clean."
