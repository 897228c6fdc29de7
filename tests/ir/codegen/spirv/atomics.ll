; RUN: vcc-opt %s -p legalise-atomics --level spirv-1.2 | FileCheck %s

; CHECK-NOT: atomicrmw fadd
; CHECK: cmpxchg ptr {{.*}}, i32
define ptx_kernel void @f(ptr %sum, float %x) {
  atomicrmw fadd ptr %sum, float %x monotonic
  ret void
}
