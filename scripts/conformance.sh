#!/usr/bin/env bash
# Runs the conformance suite on one device, with an empty cache. It needs the build/ that scripts/test.sh makes.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
suite=${VCC_BUILD:-$root/build}/tests/conformance

if [[ $# -lt 2 ]]; then
  echo "usage: $0 DEVICE DRIVER_LIBRARY [doctest's options]" >&2
  exit 2
fi
export VCC_DEVICE=$1 VCC_DRIVER_PATH=$2 VCC_FALLBACK=error VCC_KERNEL_DIR=$suite/kernels
exec "$root/tests/harness/with_empty_cache.sh" "$suite/conformance" "${@:3}"
