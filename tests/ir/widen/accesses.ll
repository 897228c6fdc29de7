; RUN: vcc-opt %s -p widen | FileCheck %s

; One cell for all lanes, cells in falling order, and cells that the data picks.
; CHECK-LABEL: @wide(
; CHECK: load i64
; CHECK: [[FALLING:%.*]] = load <4 x i64>
; CHECK: shufflevector <4 x i64> [[FALLING]], {{.*}}<i32 3, i32 2, i32 1, i32 0>
; CHECK: @llvm.masked.scatter.v4i64
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %y) {
  %first = load i64, ptr %x
  %back = sub i64 100, %j
  %from = getelementptr i64, ptr %x, i64 %back
  %position = load i64, ptr %from
  %to = getelementptr i64, ptr %y, i64 %position
  store i64 %first, ptr %to
  ret void
}
