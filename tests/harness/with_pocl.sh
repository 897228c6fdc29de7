#!/usr/bin/env bash
# with_pocl.sh ENVIRONMENT COMMAND...: runs a command whose only OpenCL device is that environment's PoCL, or skips it.
set -euo pipefail
if [[ ! -f $1/etc/OpenCL/vendors/pocl.icd ]]; then
  echo "skipped: there is no PoCL in $1; scripts/setup.sh --dev installs it"
  exit 77
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
# Only the loader, since the environment also has a C++ library of its own.
ln -s "$1/lib/libOpenCL.so.1" "$folder"
export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} OCL_ICD_VENDORS=$1/etc/OpenCL/vendors
# PoCL would otherwise compile a kernel again for each shape of block.
export POCL_CACHE_DIR=$folder/cache POCL_WORK_GROUP_SPECIALIZATION=0
"${@:2}"
