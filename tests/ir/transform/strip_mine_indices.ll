; RUN: vcc-opt %s -p strip-mine-indices | FileCheck %s

; CHECK-LABEL: @in_strips(
; CHECK-NOT: {{udiv|urem}} i64 %j,
; CHECK: store float
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) {
  %tile = udiv i64 %j, 24
  %within = urem i64 %j, 24
  %cell = getelementptr [100 x float], ptr %x, i64 %tile, i64 %within
  store float 1.0, ptr %cell
  ret void
}
