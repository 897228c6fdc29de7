; RUN: vcc-opt %s -p shorten-offsets | FileCheck %s

; The offset into a tensor takes 32 bits. Nothing is known of the size behind the other pointer.
; CHECK: [[PITCH:%.*]] = trunc i64 %pitch to i32
; CHECK: mul i32
; CHECK: sext i32
; CHECK: %near = load float
; CHECK: getelementptr inbounds float, ptr %unknown, i64 %offset
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %rows, ptr "vcc.tensors"=",0," %grid, ptr %unknown, i64 %pitch) {
  %row.cell = getelementptr i32, ptr %rows, i64 %j
  %row = load i32, ptr %row.cell
  %wide = sext i32 %row to i64
  %offset = mul nsw i64 %wide, %pitch
  %near.cell = getelementptr inbounds float, ptr %grid, i64 %offset
  %near = load float, ptr %near.cell
  %far.cell = getelementptr inbounds float, ptr %unknown, i64 %offset
  %far = load float, ptr %far.cell
  %sum = fadd float %near, %far
  store float %sum, ptr %row.cell
  ret void
}
