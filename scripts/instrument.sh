#!/usr/bin/env bash
# Builds an instrumented compiler in build-KIND/, and has it compile the random kernels of the tests.
# It needs the build/ that scripts/test.sh makes.
#   sanitizers  stops at the first fault that AddressSanitizer or UBSan finds in the compiler
#   coverage    adds the other tests that compare results, and reports the lines of lib/compiler that ran
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

kind=${1-}
folder=$PWD/build-$kind
case $kind in
  # LLVM has no RTTI for the check of virtual calls to use.
  sanitizers) flags='-g1 -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all' ;;
  # The compiler's workers end without running their exit handlers, so the counts go straight to a mapped file.
  coverage) flags='-fprofile-instr-generate -fcoverage-mapping -fprofile-continuous' ;;
  *) echo "usage: $0 sanitizers|coverage" >&2; exit 2 ;;
esac
cmake -S . -B "$folder" -G Ninja -DVCC_UNITY=ON -DCMAKE_BUILD_TYPE=Instrumented -DCMAKE_CXX_FLAGS="-O1 $flags"
cmake --build "$folder" --target vcc

# LLVM's library is not instrumented, but shares allocators and containers with code that is. lib/support is in both
# vcc and libvcc, on purpose.
export ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0:detect_odr_violation=0
export LLVM_PROFILE_FILE=$folder/counts/%m%c.profraw VCC_FALLBACK=error
rm -rf "$folder/counts" "$folder/kernels"
vcc=$folder/bin/vcc
fresh=tests/harness/with_empty_cache.sh

random=(build/bin/random_kernels --compiler "$vcc")
$fresh "${random[@]}" 1 --count 25
$fresh "${random[@]}" 1000000 --count 25 --level hexagon-v67
$fresh "${random[@]}" 2000000 --count 25
$fresh tests/harness/with_opencl.sh build/pocl "${random[@]}" 101 --count 10 --level spirv-1.2
[[ $kind == coverage ]] || exit 0

# build NAME ARGUMENTS...
build() {
  $fresh "$vcc" build --quiet --no-compile-commands -o "$folder/kernels/$1" "${@:2}" \
    -- -I"$PWD/tests" -I"$PWD/lib" -DVCC_KERNELS='""' 2>"$folder/build.log" || { cat "$folder/build.log"; exit 1; }
}
everywhere=(--target 'native,hexagon,cuda,opencl')
build conformance "${everywhere[@]}" tests/conformance
build checked --check tests/conformance
build math "${everywhere[@]}" tests/math/compiled_test.cpp
build fast_math --fast-math tests/math/compiled_fast_test.cpp
for program in tests/acceptance/{tour,layouts,modes}; do
  build "$program" "${everywhere[@]}" "$program"
done
VCC_KERNEL_DIR=$folder/kernels/conformance $fresh tests/conformance/specialised.sh "$vcc" build/tests/conformance/conformance

llvm-profdata-22 merge "$folder"/counts/*.profraw -o "$folder/counts/all"
llvm-cov-22 show "$vcc" -instr-profile "$folder/counts/all" -output-dir "$folder/report" lib/compiler
llvm-cov-22 report "$vcc" -instr-profile "$folder/counts/all" -show-region-summary=false -show-branch-summary=false \
  lib/compiler
echo "each file's lines are in $folder/report"
