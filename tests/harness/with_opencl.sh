#!/usr/bin/env bash
# with_opencl.sh ENVIRONMENT COMMAND...: runs a command whose only OpenCL device is that environment's, or skips it.
set -euo pipefail
if [[ ! -d $1/etc/OpenCL/vendors ]]; then
  echo "skipped: there is no OpenCL in $1; scripts/setup.sh --dev installs it"
  exit 77
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
# Only the loader, and the environment's own C++ library where the runtime needs that.
ln -s "$1/lib/libOpenCL.so.1" "$folder"
[[ ! -d $1/lib/intel-ocl-cpu ]] || ln -s "$1/lib/libstdc++.so.6" "$folder"
export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} OCL_ICD_VENDORS=$1/etc/OpenCL/vendors
# PoCL would otherwise compile a kernel again for each shape of block.
export POCL_CACHE_DIR=$folder/cache POCL_WORK_GROUP_SPECIALIZATION=0
# Intel's runtime then compiles three times as fast.
export CL_CONFIG_USE_VECTORIZER=false
"${@:2}"
