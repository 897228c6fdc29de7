#!/usr/bin/env bash
# Checks the format and lints every tracked file. It needs the build/ that scripts/test.sh makes.
# Given a commit, it runs clang-tidy, which takes minutes, only on the files that have changed since. CI gives none.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

# The acceptance programs are given, and stay as they are.
given=':!tests/acceptance'
git ls-files -z '*.cpp' '*.hpp' '*.c' '*.h' '*.cu' '*.cuh' "$given" | xargs -0 clang-format-22 --dry-run -Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

git ls-files -z '*.py' '*.pyi' | xargs -0 build/python/bin/ruff check --no-cache
git ls-files -z '*.py' '*.pyi' ':!tests' | xargs -0 build/python/bin/mypy --cache-dir build/mypy

firmware=lib/drivers/hexagon/firmware
git ls-files -z "$firmware/*.c" |
  xargs -0 -I FILE clang-tidy-22 --quiet FILE -- --target=hexagon-unknown-linux-musl -ffreestanding -nostdlibinc

gpu_kernel=lib/drivers/gpu/copy_strided.c
clang-tidy-22 --quiet "$gpu_kernel" -- --target=spirv64 -ffreestanding

# tidy -n COUNT [clang-tidy's options] < FILES. A file that CMake does not compile gets the flags of a neighbour.
mpi=$(pkg-config --variable=includedir mpi-c)
tidy() {
  xargs -r -P "$(nproc)" "$1" "$2" clang-tidy-22 -p build --quiet "${@:3}" \
    --extra-arg="-I$PWD/include" --extra-arg="-I$PWD/lib" --extra-arg="-I$PWD/tests" --extra-arg="-isystem$mpi"
}

# A header is checked through its includers, or by itself when only it is new. New rules apply to every file.
elsewhere=("$given" ":!$firmware" ":!$gpu_kernel")
if [[ $# -gt 0 ]] && git diff --quiet "$1" -- .clang-tidy; then
  mapfile -t files < <(git diff --name-only --diff-filter=d "$1" -- '*.cpp' '*.hpp' '*.c' '*.h' "${elsewhere[@]}")
elif grep -q '^VCC_UNITY:BOOL=ON' build/CMakeCache.txt; then
  # The files of lib/ are read as they are built, a folder at a time, which is four times as fast.
  folders=(build/lib/CMakeFiles/*.dir/Unity/*.cxx)
  printf '%s\n' "${folders[@]}" | tidy -n 1 --checks=-bugprone-suspicious-include
  mapfile -t covered < <(sed -n 's|^#include ".*/\(lib/.*\)"$|:!\1|p' "${folders[@]}")
  mapfile -t files < <(git ls-files '*.cpp' '*.c' "${elsewhere[@]}" "${covered[@]}")
else
  mapfile -t files < <(git ls-files '*.cpp' '*.c' "${elsewhere[@]}")
fi
printf '%s\n' "${files[@]}" | tidy -n 4
