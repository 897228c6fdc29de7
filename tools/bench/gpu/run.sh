#!/usr/bin/env bash
# Runs the tests and the benchmark of a folder that scripts/pack_gpu.sh has made. It goes on after a program that fails.
set -uo pipefail
here=$(dirname "$(realpath "$0")")

# The toolkit's folder is for cuBLAS, which only the benchmark uses.
export LD_LIBRARY_PATH=$here/lib:${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${CUDA_HOME:-/usr/local/cuda}/lib64
export VCC_DEVICE=${VCC_DEVICE:-cuda} VCC_FALLBACK=error
scratch=$(mktemp -d) || exit
export VCC_CACHE_DIR=$scratch/cache
trap 'rm -rf "$scratch"' EXIT
failed=()

# step NAME COMMAND...
step() {
  local start=$SECONDS
  echo "== $1 on $VCC_DEVICE"
  "${@:2}" || failed+=("$1")
  echo "== $1 took $((SECONDS - start)) s"
}

# test_program NAME [OPTIONS...]
test_program() {
  VCC_KERNEL_DIR=$scratch/tests/$1/vcc-out step "$1" "$scratch/tests/$1/app" "${@:2}"
}

run_tests() {
  tar --directory "$scratch" --extract --file "$here/tests.tar.gz" || exit
  for program in tour layouts modes existing algorithms; do test_program "$program"; done
  test_program shapes "$@"
  test_program conformance "$@"
  # The others inspect the CPU's code in the build folder, or need kernels that are not packed.
  test_program math "$@" '-sf=*/compiled_test.cpp' '-tce=every function runs in lanes*'
}

run_bench() {
  local device=(--device "$VCC_DEVICE")
  if [[ " $*" == *" --device"* ]]; then device=(); fi
  step gpu_bench "$here/bin/gpu_bench" "${device[@]}" "$@"
}

case ${1-both} in
  tests) run_tests "${@:2}" ;;
  bench) run_bench "${@:2}" ;;
  both)
    run_tests
    run_bench
    ;;
  *)
    echo "usage: $0 [tests [doctest's options] | bench [gpu_bench's options]]" >&2
    exit 2
    ;;
esac

if [[ ${#failed[@]} -gt 0 ]]; then
  echo "FAILED: ${failed[*]}"
  exit 1
fi
echo "All passed."
