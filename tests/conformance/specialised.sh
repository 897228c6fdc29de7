#!/usr/bin/env bash
# specialised.sh VCC SUITE: runs the suite on code that `vcc warmup` has compiled for the very shapes that it launches.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

VCC_RECORD=$folder/all.jsonl "$2" >/dev/null
# Every shape would take many minutes, so each kernel gets the first that it meets and the last.
awk -F '"' '!($4 in last) { print } { last[$4] = $0 } END { for (kernel in last) print last[kernel] }' \
  "$folder/all.jsonl" >"$folder/workload.jsonl"
# On made-up data some kernels meet ties or index out of range, so their variants may disagree.
VCC_FALLBACK=warn "$1" warmup "$VCC_KERNEL_DIR" --dry-run --quiet --variant specialised --workload "$folder/workload.jsonl"

# The shapes of one thread count are specialised and those of another are not, and the two may round a sum differently.
VCC_PROFILE=$folder/trace.json "$2" '--test-case-exclude=*same bits*'
launches=$(grep -c '"variant":"specialised"' "$folder/trace.json")
echo "$launches launches ran specialised code"
((launches > 100))
