; RUN: vcc-opt %s -p steady-state | FileCheck %s

; The clamp goes, and a second function gives the range in which it did nothing.
; CHECK-LABEL: @body(
; CHECK: %cell = getelementptr float, ptr %x, i64 %left
; CHECK: define internal { i64, i64 }
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) {
  %left = sub nsw i64 %j, 1
  %clamped = call i64 @llvm.smax(i64 %left, i64 0)
  %cell = getelementptr float, ptr %x, i64 %clamped
  store float 1.0, ptr %cell
  ret void
}
