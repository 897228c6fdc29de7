; RUN: vcc-opt %s -p alias-scopes,expose-products --last --no-overlap | FileCheck %s
; RUN: vcc-opt %s -p alias-scopes,expose-products --last | FileCheck %s --check-prefix OVERLAP

; parallel i: for k: parallel j: c(i, j) += a(i, k) * b(k, j)
; CHECK: @vcc.region(ptr {{.*}}, ptr null, ptr null, i64 1, i64 %n, i64 100,
; CHECK-NOT: call {{.*}}@vcc.region

; If c may be b, one j could change what another reads on a later trip.
; OVERLAP-COUNT-2: call {{.*}}@vcc.region
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %a = load ptr, ptr %arguments
  %b.slot = getelementptr i64, ptr %arguments, i64 1
  %b = load ptr, ptr %b.slot
  %c.slot = getelementptr i64, ptr %arguments, i64 2
  %c = load ptr, ptr %c.slot
  %n.slot = getelementptr i64, ptr %arguments, i64 3
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @row, ptr null, ptr null, i64 1, i64 1, i64 %n, ptr %a, ptr %b, ptr %c)
  ret void
}

define internal void @row(i64 %i0, i64 %i1, i64 %i, ptr %partial, ptr %a, ptr %b, ptr %c) #0 {
start:
  %sums = getelementptr [100 x float], ptr %c, i64 %i
  br label %loop
loop:
  %k = phi i64 [0, %start], [%next, %loop]
  %a.cell = getelementptr [64 x float], ptr %a, i64 %i, i64 %k
  %factor = load float, ptr %a.cell
  %terms = getelementptr [100 x float], ptr %b, i64 %k
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @cell, ptr null, ptr null, i64 1, i64 1, i64 100, ptr %sums, ptr %terms, float %factor)
  %next = add nuw nsw i64 %k, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %end, label %loop
end:
  ret void
}

define internal void @cell(i64 %i0, i64 %i1, i64 %j, ptr %partial, ptr %sums, ptr %terms, float %factor) #0 {
  %from = getelementptr float, ptr %terms, i64 %j
  %to = getelementptr float, ptr %sums, i64 %j
  %term = load float, ptr %from
  %before = load float, ptr %to
  %sum = call float @llvm.fmuladd(float %factor, float %term, float %before)
  store float %sum, ptr %to
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
