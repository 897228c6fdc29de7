; RUN: vcc-opt %s -p mend-atomics --level sm_75 | FileCheck %s

; CHECK: @llvm.nvvm.isspacep.local(ptr %sum)
; CHECK-DAG: cmpxchg
; CHECK-DAG: atomicrmw fadd
define ptx_kernel void @f(ptr %sum, float %x) {
  atomicrmw fadd ptr %sum, float %x monotonic
  ret void
}
