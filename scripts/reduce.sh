#!/usr/bin/env bash
# Shrinks a random kernel that gives a wrong result, with C-Vise, and leaves it in ./seed_SEED.cpp.
# The options go to random_kernels: name the one --level that fails.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")

if [[ $# -lt 1 ]]; then
  echo "usage: $0 SEED [options of random_kernels]" >&2
  exit 2
fi
source=seed_$1.cpp
runner=("$root/build/bin/random_kernels" "$@" --source "$source")
"$root/build/bin/random_kernels" --print "$1" >"$source"

check=$(mktemp)
trap 'rm -f "$check"' EXIT
# Undefined behaviour would pass for the fault, so the original body has to stay free of it.
cat >"$check" <<END
#!/usr/bin/env bash
${runner[*]@Q} --original-only --host-flag=-fsanitize=undefined --host-flag=-fsanitize-trap=all || exit
clang++-22 -std=c++20 -fsyntax-only -I ${root@Q}/include -Werror=uninitialized -Werror=return-type ${source@Q} || exit
${runner[*]@Q} | grep '^FAILED seed [0-9]*, variant'
END
chmod +x "$check"
cvise "$check" "$source"
