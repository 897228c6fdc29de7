#!/usr/bin/env bash
# Records, warms up, exports, and runs frozen from a read-only folder. Everything is written to the folder $1.
set -euo pipefail
source=$(dirname "$(realpath "$0")")
mkdir -p "${1:?usage: $0 FOLDER}/release"
cd "$1"

echo "== build"
vcc build "$source" -o release/vcc-out
eval "flags=($(pkg-config --cflags --libs vcc))"
# shellcheck disable=SC2154 # set by the line above, which undoes pkg-config's quoting
"${CXX:-c++}" -std=c++20 -O2 "$source/main.cpp" -o release/app "${flags[@]}"

echo "== record"
VCC_RECORD=launches.jsonl release/app

echo "== warm up, and export"
export VCC_CACHE_DIR=$PWD/cache
vcc warmup release/vcc-out --dry-run --workload launches.jsonl
vcc cache export tuned.vccache

echo "== import, as an image's build would"
export VCC_CACHE_DIR=$PWD/release/cache
vcc cache import tuned.vccache
chmod -R a+rX,a-w release
trap 'chmod -R u+w release' EXIT

echo "== run frozen"
VCC_TUNE=frozen VCC_FALLBACK=error release/app

echo "== a shape that was never warmed is an error"
if VCC_TUNE=frozen release/app 500; then exit 1; fi
