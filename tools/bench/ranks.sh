#!/usr/bin/env bash
# Times a step of samples/kmeans on one context of two cores, on two chips of one, and on two ranks of one.
set -euo pipefail
root=$(realpath "$(dirname "$(realpath "$0")")/../..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
{
  cmake --install "${VCC_BUILD:-$root/build}" --prefix prefix
  cmake -S "$root/samples/kmeans" -B build -DCMAKE_PREFIX_PATH="$PWD/prefix"
  cmake --build build
} >/dev/null

export VCC_FALLBACK=error VCC_DEVICE=native
echo "Points | One context, ms | Two chips, ms | Two ranks, ms | Ranks over context"
for points in 4000000 200000; do
  kmeans=(build/kmeans --points "$points" --steps $((400000000 / points)) --time)
  # They take turns, and each keeps its best.
  for _ in 1 2 3 4 5; do
    VCC_THREADS=2 "${kmeans[@]}"
    VCC_THREADS=2 "${kmeans[@]}" --chips 2
    VCC_THREADS=1 "$root/tests/runtime/chips/mpirun.sh" -n 2 "${kmeans[@]}" --mpi
  done 2>&1 | awk -v points="$points" '
    /a step/ { way = seen++ % 3; if (!(way in best) || $1 < best[way]) best[way] = $1 }
    END { printf "%d | %.3f | %.3f | %.3f | %.2f\n", points, best[0], best[1], best[2], best[2] / best[0] }'
done
