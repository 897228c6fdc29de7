; RUN: vcc-opt %s -p legalise-integers --level spirv-1.2 | FileCheck %s

; CHECK-NOT: i128
; CHECK-COUNT-2: store i64
; CHECK-NOT: i128
define ptx_kernel void @f(i64 %x, i64 %address) {
  %y = inttoptr i64 %address to ptr
  %wide = zext i64 %x to i128
  %shifted = shl i128 %wide, 10
  store i128 %shifted, ptr %y, align 8
  ret void
}
