# shellcheck shell=bash
# What the other scripts share. It leaves the shell in the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Installs those of the named Debian packages that are missing.
install_packages() {
  local missing=() as_root=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The packages in the named lists of tools/scripts/packages.
packages_for() {
  (cd tools/scripts/packages && cat "$@")
}

# Builds in ./build, with these CMake options. A folder that is configured keeps its generator.
build() {
  local generator=()
  [[ -f build/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S . -B build "${generator[@]}" --log-level=WARNING "$@"
  cmake --build build --parallel "$(nproc)"
}
