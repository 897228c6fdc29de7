#!/usr/bin/env bash
# Sets up, builds everything in build/, and runs the tests. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

scripts/setup.sh --dev
generator=(-G Ninja)
[[ ! -f build/CMakeCache.txt ]] || generator=()
cmake -S . -B build "${generator[@]}" -DVCC_BUILD_TESTS=ON -DVCC_BUILD_BENCH=ON -DVCC_WERROR=ON
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --output-on-failure --parallel "$(nproc)" "$@"
