#!/usr/bin/env bash
# Sets up, builds everything in build/, and runs the tests. Arguments go to ctest.
# VCC_UNITY=ON is faster from cold, and slower after an edit.
# VCC_REQUIRE_TOOLS=ON fails where a test would be skipped for want of a program, such as QEMU.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

scripts/setup.sh --dev
generator=(-G Ninja)
[[ ! -f build/CMakeCache.txt ]] || generator=()
cmake -S . -B build "${generator[@]}" -DVCC_BUILD_TESTS=ON -DVCC_BUILD_BENCH=ON -DVCC_WERROR=ON \
  -DVCC_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/python/bin/python" \
  -DVCC_UNITY="${VCC_UNITY:-OFF}" -DVCC_REQUIRE_TOOLS="${VCC_REQUIRE_TOOLS:-OFF}"
cmake --build build --parallel "$(nproc)"
# One more than the cores, since many tests wait for other programs.
ctest --test-dir build --output-on-failure --parallel "$(($(nproc) + 1))" "$@"
