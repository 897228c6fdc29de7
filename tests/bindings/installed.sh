#!/usr/bin/env bash
# installed.sh PYTHON checkout|wheel|git: installs the package that way, outside the checkout, and runs the tests on it.
set -euo pipefail
python=$1
tests=$(dirname "$(realpath "$0")")
root=$(dirname "$(dirname "$tests")")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# It builds the runtime three times as fast unoptimised.
options=(--quiet --disable-pip-version-check --no-index --no-deps --no-build-isolation)
export SKBUILD_CMAKE_BUILD_TYPE=None CMAKE_BUILD_PARALLEL_LEVEL=2
case $2 in
  checkout) source=$root ;;
  wheel)
    "$python" -m pip wheel "${options[@]}" "$root"
    source=$(echo vcc-*.whl)
    ;;
  git)
    git -C "$root" cat-file -e HEAD:pyproject.toml || { echo "skipped: this is no checkout of git's"; exit 77; }
    source=git+$("$python" -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$root")
    ;;
esac
"$python" -m pip install "${options[@]}" --target site "$source"

if ldd site/vcc/_native*.so | grep -i 'llvm\|clang\|libvcc'; then
  echo "the package needs that library"
  exit 1
fi
[[ -f site/vcc/py.typed && -f site/vcc/_native.pyi ]]
PYTHONPATH=$folder/site "$python" -B -m pytest --quiet -p no:cacheprovider "$tests"
