#!/usr/bin/env bash
# Sets up, builds vcc in build/, and runs a sample: the first, or the folder that is given.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")

"$root/scripts/setup.sh"
[[ ! -d $root/.deps ]] || PATH=$root/.deps/bin:$PATH
[[ -f $root/build/CMakeCache.txt ]] || cmake -S "$root" -B "$root/build" -G Ninja
# Every target, since `cmake --install` may come next, and builds nothing itself.
cmake --build "$root/build" --parallel "$(nproc)"
exec "$root/build/bin/vcc" run "${1:-$root/samples/first}"
