; RUN: vcc-opt %s -p shorten-offsets,widen --last --schedule 'lanes lanes=8' | FileCheck %s

; The lanes of x[j & mask] are likely to be consecutive. A test chooses between one load and a gather.
; CHECK-LABEL: @wide(
; CHECK: icmp {{eq|ne}} <8 x i32>
; CHECK: br i1
; CHECK-DAG: load <8 x i32>
; CHECK-DAG: @"vcc.gather
; CHECK: phi <8 x i32>
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr "vcc.tensors"=",0," %x, ptr %y, i64 %mask) {
  %index = and i64 %j, %mask
  %from = getelementptr inbounds i32, ptr %x, i64 %index
  %value = load i32, ptr %from
  %to = getelementptr i32, ptr %y, i64 %j
  store i32 %value, ptr %to
  ret void
}
