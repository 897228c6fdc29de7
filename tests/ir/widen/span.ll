; RUN: vcc-opt %s -p widen | FileCheck %s --implicit-check-not llvm.masked

; Both fields of each record move as whole vectors, and shuffles sort them.
; CHECK-LABEL: @wide(
; CHECK: load <{{4|8}} x i32>
; CHECK-DAG: shufflevector {{.*}}<i32 0, i32 2, i32 4, i32 6>
; CHECK-DAG: shufflevector {{.*}}<i32 1, i32 3, i32 5, i32 7>
; CHECK: shufflevector {{.*}}<i32 0, i32 4, i32 1, i32 5
; CHECK: store <{{4|8}} x i32>
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) {
  %first = getelementptr [2 x i32], ptr %x, i64 %j
  %second = getelementptr i32, ptr %first, i64 1
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  %product = mul i32 %a, %b
  store i32 %sum, ptr %first
  store i32 %product, ptr %second
  ret void
}
