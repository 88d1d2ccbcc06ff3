#!/usr/bin/env bash
# Installs the brokers that tests/brokers starts, and prints the variables that point to them:
#   eval "$(tools/scripts/install-brokers.sh)"
# It needs no root, and installs only what is missing.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/millrace
pom=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/tests/brokers/java/pom.xml

say() { echo "install-brokers: $*" >&2; }
has() { command -v "$1" >/dev/null; }

# Each sets a mark last, so that an install which was cut short is done again.
rabbitmq() {
  local folder=$cache/rabbitmq tool
  if [[ ! -e $folder/.complete ]]; then
    if ! tool=$(command -v micromamba || command -v conda); then
      say "leaving out the RabbitMQ tests: RabbitMQ 4 comes from conda-forge," \
        "and neither micromamba nor conda is installed"
      return
    fi
    say "installing RabbitMQ 4 and Erlang from conda-forge (about 330 MB) into $folder"
    rm -rf "$folder"
    "$tool" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
      'rabbitmq-server>=4,<5' >&2
    touch "$folder/.complete"
  fi
  printf 'export MILLRACE_RABBITMQ=%q\n' "$folder"
}

artemis() {
  local folder=$cache/artemis
  if ! has java || ! has javac; then
    say "leaving out the Artemis and Java JMS client tests: they need a JDK, 17 or later"
    return
  fi
  if ! cmp --silent "$pom" "$folder/.complete"; then
    if ! has mvn; then
      say "leaving out the Artemis and Java JMS client tests: Maven (mvn) is not installed"
      return
    fi
    say "installing ActiveMQ Artemis and Qpid JMS with Maven (about 30 MB) into $folder"
    rm -rf "$folder"
    mvn --batch-mode --quiet --file "$pom" dependency:copy-dependencies \
      "-DoutputDirectory=$folder" >&2
    cp "$pom" "$folder/.complete"
  fi
  printf 'export MILLRACE_ARTEMIS=%q\n' "$folder"
}

mkdir -p "$cache"
# Two checkouts may be tested at once.
exec 9>"$cache/install.lock"
flock 9
rabbitmq
artemis
