#!/usr/bin/env bash
# installed.sh PYTHON WAYS...: installs the package from the checkout, a wheel or git, and runs the tests on each.
set -euo pipefail
python=$1
tests=$(dirname "$(realpath "$0")")
root=$(dirname "$(dirname "$tests")")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

options=(--quiet --disable-pip-version-check --no-index --no-deps --no-build-isolation)
# Unoptimised, the runtime builds three times as fast. The first two ways share what they have built.
export SKBUILD_CMAKE_BUILD_TYPE=None SKBUILD_BUILD_DIR=$folder/build CMAKE_BUILD_PARALLEL_LEVEL=2

for way in "${@:2}"; do
  case $way in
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
  "$python" -m pip install "${options[@]}" --target "$way" "$source"

  if ldd "$way"/vcc/_native*.so | grep -i 'libllvm\|libclang\|libvcc'; then
    echo "the package needs that library"
    exit 1
  fi
  ls "$way"/vcc/{py.typed,_native.pyi}
  PYTHONPATH=$folder/$way "$python" -B -m pytest --quiet -p no:cacheprovider "$tests"
done
