#!/usr/bin/env bash
# Fuzzes one reader, starting from tests/fuzz/inputs. What it finds is left in build-fuzz/READER/.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

if [[ ! ${1-} =~ ^(edf|cache|npy)$ ]]; then
  echo "usage: $0 edf|cache|npy [SECONDS]" >&2
  exit 2
fi
[[ -f build-fuzz/CMakeCache.txt ]] || cmake -S . -B build-fuzz -G Ninja -DVCC_BUILD_FUZZERS=ON -DVCC_BUILD_COMPILER=OFF
cmake --build build-fuzz --target "fuzz_$1"
mkdir -p "build-fuzz/$1/corpus"
exec "build-fuzz/fuzz/fuzz_$1" "build-fuzz/$1/corpus" "tests/fuzz/inputs/$1" -artifact_prefix="build-fuzz/$1/" \
  -max_total_time="${2:-600}" -timeout=10 -print_final_stats=1
