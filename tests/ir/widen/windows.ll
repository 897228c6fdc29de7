; RUN: vcc-opt %s -p shorten-offsets,widen --last --schedule 'lanes lanes=8' | FileCheck %s --implicit-check-not gather

; Each lane loads its record at once, and reads nothing past the record's end.
; CHECK-LABEL: @wide(
; CHECK-COUNT-8: load <3 x i32>
; CHECK: store <8 x i32>
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr "vcc.tensors"=",0," %records) {
  %cell = getelementptr i32, ptr %x, i64 %j
  %key = load i32, ptr %cell
  %wide = sext i32 %key to i64
  %first = getelementptr inbounds [3 x i32], ptr %records, i64 %wide
  %second = getelementptr inbounds i32, ptr %first, i64 1
  %third = getelementptr inbounds i32, ptr %first, i64 2
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %c = load i32, ptr %third
  %product = mul i32 %a, %b
  %sum = add i32 %product, %c
  store i32 %sum, ptr %cell
  ret void
}
