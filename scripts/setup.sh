#!/usr/bin/env bash
# Installs what is missing to build vcc. With --dev, also what the tests, the benchmark and the linters need.
# It uses apt where that has LLVM 22 and may be used. Otherwise, or with --conda, it puts conda-forge's packages in .deps/.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")

packages=(
  g++ cmake ninja-build ccache pkg-config
  clang-22 clang-tools-22 lld-22 llvm-22-dev libclang-22-dev libclang-cpp22-dev liblld-22-dev zlib1g-dev libzstd-dev
  libcli11-dev nlohmann-json3-dev libxxhash-dev libcereal-dev libstb-dev libpcre2-dev spirv-tools
)
# The C++ library of g++ 12, so that every supported host compiler can link the runtime.
conda_packages=(
  gxx=12 cmake ninja ccache pkg-config llvmdev=22 clangdev=22 clangxx=22 lld=22 zlib zstd
  cli11 nlohmann_json xxhash cereal pcre2 spirv-tools
)
dev=false
conda=false
for option in "$@"; do
  case $option in
    --dev) dev=true ;;
    --conda) conda=true ;;
    *) echo "usage: $0 [--dev] [--conda]" >&2; exit 2 ;;
  esac
done
if $dev; then
  packages+=(
    doctest-dev librapidcheck-dev libasio-dev libdlpack-dev libclang-rt-22-dev gdb qemu-user libomp-22-dev libopenmpi-dev
    llvm-22-tools csmith libcsmith-dev cvise libc++-22-dev libc++abi-22-dev libeigen3-dev
    libtbb-dev libhwy-dev librandom123-dev linux-perf
    make meson bear dpkg-dev file clang-format-22 clang-tidy-22 shellcheck git python3-venv python3-dev
  )
  [[ $(uname -m) != x86_64 ]] || packages+=(g++-aarch64-linux-gnu)
fi

# Returns 1, and says why, if apt cannot do it.
install_with_apt() {
  command -v apt-get >/dev/null || { echo "there is no apt"; return 1; }
  local missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "${packages[@]}"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  if [[ $EUID -ne 0 ]]; then
    { sudo -n true || { [[ -t 0 ]] && sudo -v; }; } 2>/dev/null || { echo "apt needs root"; return 1; }
    as_root=(sudo "${as_root[@]}")
  fi
  "${as_root[@]}" apt-get update -qq || exit
  apt-cache show llvm-22-dev >/dev/null 2>&1 || { echo "apt has no LLVM 22"; return 1; }
  echo "installing: ${missing[*]}"
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" || exit
}

conda_tool() {
  command -v micromamba || command -v mamba || command -v conda
}

# create_environment FOLDER PACKAGES...
create_environment() {
  rm -rf "$1"
  "$(conda_tool)" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
  touch "$1/.complete"
}

install_with_conda() {
  if $dev; then
    echo "$0: the tests need Debian's packages, or the equivalents of: ${packages[*]}" >&2
    exit 1
  fi
  if [[ ! -f $root/.deps/.complete ]]; then
    if ! conda_tool >/dev/null; then
      echo "$0: install micromamba, mamba or conda, which need no root, and run this again" >&2
      exit 1
    fi
    create_environment "$root/.deps" "${conda_packages[@]}"
  fi
  echo "the dependencies are in $root/.deps, where CMake looks. If you lack CMake or Ninja, add $root/.deps/bin to PATH."
}

if $conda || [[ -f $root/.deps/.complete && $dev == false ]] || ! install_with_apt; then
  install_with_conda
fi

# The Python linters, and what builds and tests the package, go in an environment of the build's own.
if $dev && [[ ! -x $root/build/python/bin/pytest ]]; then
  python3 -m venv "$root/build/python"
  "$root/build/python/bin/pip" install --quiet ruff mypy 'nanobind>=3.1,<4' scikit-build-core numpy pytest
fi

# test_environment FOLDER PACKAGES...
test_environment() {
  [[ ! -f $root/build/$1/.complete ]] || return 0
  if conda_tool >/dev/null; then
    create_environment "$root/build/$1" "${@:2}"
  else
    echo "$0: without micromamba, mamba or conda, the tests that need ${*:2} will be skipped" >&2
  fi
}

# The tests run the GPU code on PoCL and on Intel's runtime, and check it with spirv-val and ptxas. Debian 12's PoCL
# takes no SPIR-V.
if $dev; then
  test_environment pocl pocl-cpu=7.1 spirv-tools
  [[ $(uname -m) != x86_64 ]] || test_environment intel intel-opencl-rt=2026
  command -v ptxas >/dev/null || test_environment cuda cuda-nvcc-tools=13
fi
