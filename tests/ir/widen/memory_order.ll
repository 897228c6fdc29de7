; RUN: vcc-opt %s -p widen | FileCheck %s

; Both fields get the same operation, so they need not be sorted.
; CHECK-LABEL: @wide(
; CHECK: [[CELLS:%.*]] = load <4 x i32>
; CHECK: [[TRIPLED:%.*]] = mul <4 x i32> [[CELLS]], splat (i32 3)
; CHECK: store <4 x i32> [[TRIPLED]]
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) {
  %first = getelementptr [2 x i32], ptr %x, i64 %j
  %second = getelementptr i32, ptr %first, i64 1
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %tripled.a = mul i32 %a, 3
  %tripled.b = mul i32 %b, 3
  store i32 %tripled.a, ptr %first
  store i32 %tripled.b, ptr %second
  ret void
}
