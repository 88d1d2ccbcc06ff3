#!/usr/bin/env bash
# Fetches and compiles one peer (storm, camel or flink) under ~/.cache/millrace, unless that is
# done, and prints the path of a file of arguments for `java`. It needs Maven and JDK 17 or later.
set -euo pipefail
cd "$(dirname "$0")"

peer=${1:?usage: build.sh storm|camel|flink}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/millrace/peers
key() { cat "$@" | sha256sum | cut -c1-16; }
libraries=$cache/$peer-$(key pom.xml).classpath
sources=(common/*.java "$peer"/*.java)
built=$cache/$peer-$(key build.sh pom.xml "${sources[@]}")

if [[ ! -s $libraries ]]; then
  mvn --batch-mode --quiet --activate-profiles "$peer" -Dmaven.repo.local="$cache/repository" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath \
    -Dmdep.outputFile="$libraries" >&2
fi
if [[ ! -f $built/arguments ]]; then
  javac -Xlint:all -Werror -proc:none --release 17 -cp "$(<"$libraries")" -d "$built" "${sources[@]}" >&2
  # The serial collector takes the least CPU time, and a small first heap the least memory.
  echo "-XX:+UseSerialGC -Xms96m -XX:-UsePerfData -cp \"$built:$(<"$libraries")\"" >"$built/arguments"
fi
echo "$built/arguments"
