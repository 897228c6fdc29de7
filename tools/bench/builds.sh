#!/usr/bin/env bash
# Times `vcc build` on a generated tree in which every tenth file has a kernel, and the cost of including vcc.hpp.
set -euo pipefail
root=$(dirname "$(realpath "$0")")/../..
vcc=$(realpath "${VCC:-$root/build/bin/vcc}")
files=${1:-1000}
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
cd "$tree"

# Each file has a header of its own and 40 functions. A kernel calls one function of the next file.
mkdir include
for ((i = 0; i < files; ++i)); do
  folder=src/part$((i / 50))
  [[ -d $folder ]] || mkdir -p "$folder"
  printf '#pragma once\n#include <cstdint>\nnamespace m%d { float step0(float x); }\n' $i >include/m$i.hpp
  {
    printf '#include <vector>\n#include <m%d.hpp>\n#include <m%d.hpp>\nnamespace m%d {\n' $i $(((i + 1) % files)) $i
    for ((f = 0; f < 40; ++f)); do
      printf '// Step %d of this module.\nfloat step%d(float x) {\n  return x * %d.5f + %d;\n}\n' $f $f $f $i
    done
    echo '}'
    ((i % 10 != 0)) || cat <<KERNEL
#include <vcc/vcc.hpp>
namespace m$i {
inline constexpr vcc::Axis<"N"> N;
[[device]] void kernel(vcc::View<float, vcc::m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](vcc::Index i) { x(i) = m$((i + 1))::step0(x(i)) + 1; });
}
}
KERNEL
  } >"$folder/m$i.cpp"
done

# Prints the median of some runs in seconds, and the last line that the command printed.
timed() {
  local label=$1 runs=$2 start
  shift 2
  for ((run = 0; run < runs; ++run)); do
    start=${EPOCHREALTIME/[.,]/}
    "$@" >.said
    echo $((${EPOCHREALTIME/[.,]/} - start))
  done | sort -n | sed -n "$((runs / 2 + 1))p" | awk -v label="$label" '{ printf "%-32s %8.3f s  ", label, $1 / 1e6 }'
  tail -n 1 .said | tr -d '\n'
  echo
}

edit_a_kernel() {
  sed -i 's/+ 1;/+ 1 + 1;/' src/part0/m0.cpp
  "$vcc" build
}

echo "$files files, $(((files + 9) / 10)) kernels, $(nproc) cores"
timed "first build" 1 "$vcc" build
timed "nothing to do" 9 "$vcc" build
timed "one kernel edited" 3 edit_a_kernel

echo '#include <vcc/vcc.hpp>' >with.cc
: >without.cc
timed "g++ -O2 -c: an empty file" 9 g++ -std=c++20 -O2 -c without.cc
timed "g++ -O2 -c: <vcc/vcc.hpp>" 9 g++ -std=c++20 -O2 -I "$(dirname "$vcc")/../include" -c with.cc
