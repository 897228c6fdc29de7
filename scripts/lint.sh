#!/usr/bin/env bash
# Checks the format and lints every tracked file. It needs the build/ that scripts/test.sh makes.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

# The acceptance programs are given, and stay as they are.
given=':!tests/acceptance'
git ls-files -z '*.cpp' '*.hpp' '*.h' "$given" | xargs -0 clang-format-22 --dry-run -Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

git ls-files -z '*.py' | xargs -0 build/python/bin/ruff check --no-cache --line-length 120
git ls-files -z '*.py' | xargs -0 build/python/bin/mypy --strict --ignore-missing-imports --cache-dir build/mypy

# A file that CMake does not compile itself gets the flags of a neighbour.
git ls-files -z '*.cpp' "$given" | xargs -0 -P "$(nproc)" -n 4 clang-tidy-22 -p build --quiet \
  --extra-arg="-I$PWD/include" --extra-arg="-I$PWD/lib" --extra-arg="-I$PWD/tests"
