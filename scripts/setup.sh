#!/usr/bin/env bash
# Installs what is missing to build vcc on Debian 12. With --dev, also what the tests, the benchmark and the linters need.
set -euo pipefail

packages=(
  g++ cmake ninja-build ccache pkg-config
  clang-22 clang-tools-22 lld-22 llvm-22-dev libclang-22-dev libclang-cpp22-dev liblld-22-dev zlib1g-dev libzstd-dev
  libcli11-dev nlohmann-json3-dev libxxhash-dev libstb-dev
)
case "${1-}" in
  "") ;;
  --dev) packages+=(
    doctest-dev librapidcheck-dev libasio-dev libdlpack-dev libclang-rt-22-dev gdb qemu-user libomp-22-dev
    clang-format-22 clang-tidy-22 shellcheck git python3-venv
  ) ;;
  *) echo "usage: $0 [--dev]" >&2; exit 2 ;;
esac

if ! command -v apt-get >/dev/null; then
  echo "$0: this needs apt. Install the equivalents of: ${packages[*]}" >&2
  exit 1
fi

missing=()
for package in "${packages[@]}"; do
  dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
done
if [[ ${#missing[@]} -gt 0 ]]; then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $EUID -eq 0 ]] || as_root=(sudo "${as_root[@]}")
  echo "installing: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

# Debian 12 has no ruff, so the Python linters go in an environment of the build's own.
linters=$(dirname "$(dirname "$(realpath "$0")")")/build/python
if [[ ${1-} == --dev && ! -x $linters/bin/mypy ]]; then
  python3 -m venv "$linters"
  "$linters/bin/pip" install --quiet ruff mypy
fi
