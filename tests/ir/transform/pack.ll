; RUN: vcc-opt %s -p alias-scopes,prepare-lanes,pack --no-overlap --schedule 'tile lanes=4 rows=2' --last | FileCheck %s

; The rows share b. One function copies it to the buffer, and the tile reads it from there.
; CHECK-LABEL: @tile(
; CHECK-NOT: ptr %b,{{.*}}%k
; CHECK: getelementptr {{.*}}ptr %partial
; CHECK: @llvm.fma
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %a = load ptr, ptr %arguments
  %b.slot = getelementptr i64, ptr %arguments, i64 1
  %b = load ptr, ptr %b.slot
  %c.slot = getelementptr i64, ptr %arguments, i64 2
  %c = load ptr, ptr %c.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @body, ptr null, ptr null, i64 1, i64 512, i64 512, ptr %a, ptr %b, ptr %c)
  ret void
}

define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %a, ptr %b, ptr %c) #0 {
start:
  br label %loop
loop:
  %k = phi i64 [0, %start], [%next, %loop]
  %before = phi float [0.0, %start], [%sum, %loop]
  %a.cell = getelementptr [512 x float], ptr %a, i64 %i, i64 %k
  %b.cell = getelementptr [512 x float], ptr %b, i64 %k, i64 %j
  %left = load float, ptr %a.cell
  %right = load float, ptr %b.cell
  %sum = call float @llvm.fma(float %left, float %right, float %before)
  %next = add nuw nsw i64 %k, 1
  %done = icmp eq i64 %next, 512
  br i1 %done, label %end, label %loop
end:
  %c.cell = getelementptr [512 x float], ptr %c, i64 %i, i64 %j
  store float %sum, ptr %c.cell
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="2" "vcc.size"="0" "vcc.alignment"="1" }
