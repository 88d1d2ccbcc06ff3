#!/usr/bin/env bash
# Installs pystorm for Debian's Python, unless it is there, and prints the folder for PYTHONPATH.
set -euo pipefail

version=3.1.4
folder=${XDG_CACHE_HOME:-$HOME/.cache}/millrace/pystorm-$version
if [[ ! -d $folder/pystorm ]]; then
  echo "Installing with pip, in $folder: pystorm $version" >&2
  /usr/bin/python3 -m pip install --quiet --target "$folder" "pystorm==$version" >&2
fi
echo "$folder"
