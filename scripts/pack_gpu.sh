#!/usr/bin/env bash
# Packs the tests and the GPU benchmark into a folder, whose run.sh needs no LLVM and no network. It needs the build/
# that scripts/test.sh makes, and adds only the hand-written CUDA to it.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
build=${VCC_BUILD:-$root/build}
most_bytes=50000000

fail() {
  echo "pack_gpu.sh: error: $1" >&2
  exit 1
}

if [[ $# -ne 1 || -z $1 || $1 == -* ]]; then
  echo "usage: $0 FOLDER" >&2
  exit 2
fi
folder=$(realpath -m "$1")
marker=$folder/.vcc-gpu-pack
if [[ -e $folder && ! -f $marker ]]; then
  [[ -d $folder && -z $(ls -A "$folder") ]] || fail "$1 is neither an empty folder nor an earlier pack; name another"
fi
[[ -x $build/bin/gpu_bench ]] || fail "there is no $build/bin/gpu_bench; scripts/test.sh builds it"
cmake --build "$build" --target gpu_bench_peers

mkdir -p "$folder"
touch "$marker"
rm -rf "${folder:?}"/{bin,gpu_bench,lib,tests,tests.tar.gz}

# pack_binary FROM TO, relative to the build and to the pack
pack_binary() {
  install -D --strip "$build/$1" "$folder/$2"
}

# The glob leaves out the hidden folder, which only the next `vcc build` reads.
pack_kernels() {
  mkdir -p "$folder/$2"
  cp -r "$build/$1"/* "$folder/$2"
}

# pack_test NAME PROGRAM KERNELS
pack_test() {
  pack_binary "tests/$2" "tests/$1/app"
  pack_kernels "tests/$3" "tests/$1/vcc-out"
}

install "$root/tools/bench/gpu/run.sh" "$folder"
pack_binary lib/libvcc.so.0 lib/libvcc.so.0
pack_test conformance conformance/conformance conformance/kernels
pack_test math math/math_compiled_test math/kernels/ieee
pack_test shapes drivers/gpu/gpu_shapes drivers/gpu/shapes
for program in tour layouts modes existing algorithms; do
  pack_test "$program" "acceptance/$program/app" "acceptance/$program/vcc-out"
done
tar --directory "$folder" --create --gzip --remove-files --file "$folder/tests.tar.gz" tests
pack_binary bin/gpu_bench bin/gpu_bench
for math in ieee fast-math; do
  pack_kernels "gpu_bench/$math" "gpu_bench/$math"
  if [[ -f $build/gpu_bench/cuda-$math.so ]]; then
    pack_binary "gpu_bench/cuda-$math.so" "gpu_bench/cuda-$math.so"
  else
    echo "pack_gpu.sh: warning: CMake found no nvcc, so the $math benchmark has no CUDA to compare with" >&2
  fi
done

bytes=$(du -sb "$folder" | cut -f1)
((bytes < most_bytes)) || fail "$1 holds $((bytes / 1000000)) MB, and must stay under $((most_bytes / 1000000)) MB"
echo "Packed $((bytes / 1000000)) MB. On the machine with the GPU, run run.sh in $1."
