; RUN: vcc-opt %s -p split-small-values | FileCheck %s

; A pair of floats, a pair of integers in one word, and a copy of three floats.
; CHECK-LABEL: @body(
; CHECK-NOT: x float>
; CHECK-DAG: phi float
; CHECK-DAG: phi float
; CHECK-DAG: phi i32
; CHECK-DAG: phi i32
; CHECK-NOT: {{x float>|call .*memcpy}}
; CHECK: ret void
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %y, i32 %a, i32 %b, i1 %again) {
start:
  %wide.a = zext i32 %a to i64
  %wide.b = zext i32 %b to i64
  %high = shl i64 %wide.b, 32
  %packed = or disjoint i64 %high, %wide.a
  %step = load <2 x float>, ptr %x
  br label %loop
loop:
  %sum = phi <2 x float> [zeroinitializer, %start], [%next, %loop]
  %pair = phi i64 [%packed, %start], [%repacked, %loop]
  %next = fadd <2 x float> %sum, %step
  %low = trunc i64 %pair to i32
  %shifted = lshr i64 %pair, 32
  %upper = trunc i64 %shifted to i32
  %product = mul i32 %low, %upper
  %total = add i32 %low, %upper
  %wide.product = zext i32 %product to i64
  %wide.total = zext i32 %total to i64
  %raised = shl i64 %wide.total, 32
  %repacked = or disjoint i64 %raised, %wide.product
  br i1 %again, label %loop, label %end
end:
  store <2 x float> %next, ptr %x
  store i32 %product, ptr %partial
  %to = getelementptr [3 x float], ptr %y, i64 %j
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %x, i64 12, i1 false)
  ret void
}
