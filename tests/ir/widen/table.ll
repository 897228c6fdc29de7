; RUN: vcc-opt %s -p shorten-offsets,widen --last --schedule 'lanes lanes=8' | FileCheck %s --implicit-check-not gather

; CHECK-LABEL: @wide(
; CHECK: call <8 x i32> @"vcc.permute
@table = private constant [5 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5]

define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) {
  %cell = getelementptr i32, ptr %x, i64 %j
  %key = load i32, ptr %cell
  %wide = sext i32 %key to i64
  %entry = getelementptr inbounds i32, ptr @table, i64 %wide
  %value = load i32, ptr %entry
  store i32 %value, ptr %cell
  ret void
}
