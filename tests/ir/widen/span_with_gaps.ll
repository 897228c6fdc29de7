; RUN: vcc-opt %s -p widen --level x86-64-v4 --schedule 'lanes lanes=8' | FileCheck %s --implicit-check-not scatter

; The mask spares the field that the body does not write.
; CHECK-LABEL: @wide(
; CHECK: call void @llvm.masked.store{{.*}}<i1 true, i1 false, i1 true, i1 false,
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %y) {
  %from = getelementptr i32, ptr %x, i64 %j
  %value = load i32, ptr %from
  %to = getelementptr [2 x i32], ptr %y, i64 %j
  store i32 %value, ptr %to
  ret void
}
