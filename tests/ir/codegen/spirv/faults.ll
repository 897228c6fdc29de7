; RUN: vcc-opt %s -p avoid-spirv-faults --level spirv-1.2 | FileCheck %s

; CHECK: [[WORD:%.*]] = trunc i64 %x to i32
; CHECK: [[BYTE:%.*]] = and i32 [[WORD]], 255
; CHECK: store i32 [[BYTE]]
define ptx_kernel void @f(i64 %x, ptr %y) {
  %byte = trunc i64 %x to i8
  %word = zext i8 %byte to i32
  store i32 %word, ptr %y
  ret void
}
