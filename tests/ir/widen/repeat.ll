; RUN: vcc-opt %s -p widen --schedule 'lanes lanes=8' | FileCheck %s --implicit-check-not gather

; Eight lanes of x[j / 2] are a load of four cells for the even lanes, and one for the odd.
; CHECK-LABEL: @wide(
; CHECK-COUNT-2: load <4 x i32>
; CHECK: shufflevector
; CHECK: store <8 x i32>
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %y) {
  %index = call i64 @"vcc.non_negative:i64:i64:1"(i64 %j)
  %half = lshr i64 %index, 1
  %from = getelementptr i32, ptr %x, i64 %half
  %value = load i32, ptr %from
  %to = getelementptr i32, ptr %y, i64 %j
  store i32 %value, ptr %to
  ret void
}

declare i64 @"vcc.non_negative:i64:i64:1"(i64) nounwind willreturn speculatable memory(none)
