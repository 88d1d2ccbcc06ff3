#!/usr/bin/env bash
# Installs the schedulers that tests/cluster starts, and prints the variables that point to them:
#   eval "$(tools/scripts/install-schedulers.sh)"
# It needs no root, and installs only what is missing.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/millrace
folder=$cache/schedulers

say() { echo "install-schedulers: $*" >&2; }

mkdir -p "$cache"
# Two checkouts may be tested at once.
exec 9>"$cache/install.lock"
flock 9

# The mark is set last, so that an install which was cut short is done again.
if [[ ! -e $folder/.complete ]]; then
  if ! tool=$(command -v micromamba || command -v conda); then
    say "leaving out the cluster tests: Nomad and Kubernetes come from conda-forge," \
      "and neither micromamba nor conda is installed"
    exit 0
  fi
  say "installing Nomad, Kubernetes and etcd from conda-forge into $folder"
  rm -rf "$folder"
  "$tool" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
    'nomad>=1.7' kubernetes-server kubernetes-client etcd >&2
  touch "$folder/.complete"
fi
printf 'export MILLRACE_SCHEDULERS=%q\n' "$folder"
