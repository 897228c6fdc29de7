; RUN: vcc-opt %s -p widen | FileCheck %s

; The loop runs until its last lane has left.
; CHECK-LABEL: @wide(
; CHECK: phi <4 x i1>
; CHECK: lshr <4 x i32>
; CHECK: store <4 x i32>
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) {
start:
  %cell = getelementptr i32, ptr %x, i64 %j
  %first = load i32, ptr %cell
  br label %loop
loop:
  %value = phi i32 [%first, %start], [%half, %loop]
  %half = lshr i32 %value, 1
  %large = icmp ugt i32 %half, 9
  br i1 %large, label %loop, label %end
end:
  store i32 %half, ptr %cell
  ret void
}
