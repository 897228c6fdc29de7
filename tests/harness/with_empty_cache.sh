#!/usr/bin/env bash
# Runs a command with a cache of its own, so that a test neither reads nor fills the user's.
set -euo pipefail
VCC_CACHE_DIR=$(mktemp -d)
export VCC_CACHE_DIR
trap 'rm -rf "$VCC_CACHE_DIR"' EXIT
"$@"
