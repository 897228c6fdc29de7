; RUN: vcc-opt %s -p shorten-offsets,widen --last --schedule 'lanes lanes=8' | FileCheck %s

; The keys are the gather's indices as they are, in 32 bits.
; CHECK-LABEL: @wide(
; CHECK: [[KEYS:%.*]] = load <8 x i32>
; CHECK: call <8 x i32> @"vcc.gather{{.*}}(ptr {{.*}}, <8 x i32> [[KEYS]], i32 4,
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr "vcc.tensors"=",0," %table) {
  %cell = getelementptr i32, ptr %x, i64 %j
  %key = load i32, ptr %cell
  %wide = sext i32 %key to i64
  %entry = getelementptr inbounds i32, ptr %table, i64 %wide
  %value = load i32, ptr %entry
  store i32 %value, ptr %cell
  ret void
}
