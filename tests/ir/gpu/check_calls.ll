; RUN: not vcc-opt %s -p drop-control-code,check-gpu-calls --level sm_75 2>&1 | FileCheck %s

; CHECK: would need 'elsewhere', which a GPU does not have
define ptx_kernel void @f() {
  call void @elsewhere()
  ret void
}

declare void @elsewhere()
