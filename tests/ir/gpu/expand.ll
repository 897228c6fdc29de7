; RUN: vcc-opt %s -p expand-for-gpu --level sm_75 | FileCheck %s

; An atomic on a thread's own memory needs no instruction of its own.
; CHECK-NOT: atomicrmw
; CHECK: add i32
; CHECK: atomicrmw add ptr %shared, i32 1 syncscope("device")
define ptx_kernel void @f(ptr %shared) {
  %own = alloca i32
  atomicrmw add ptr %own, i32 1 monotonic
  atomicrmw add ptr %shared, i32 1 monotonic
  ret void
}
