; RUN: vcc-opt %s -p drop-poison --level spirv-1.2 | FileCheck %s

; CHECK: %sum = add i32 %x, 0
; CHECK-NEXT: store i32 %sum
define ptx_kernel void @f(i32 %x, ptr %y) {
  %sum = add nsw i32 %x, poison
  %frozen = freeze i32 %sum
  store i32 %frozen, ptr %y
  ret void
}
