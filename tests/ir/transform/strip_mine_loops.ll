; RUN: vcc-opt %s -p strip-mine-control-loops | FileCheck %s

; The division is done once for each strip, and the loop inside only counts.
; CHECK: udiv i64 {{.*}}, 24
; CHECK: phi i64
; CHECK-NOT: {{udiv|urem}}
; CHECK: store float
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
start:
  %x = load ptr, ptr %arguments
  %n.slot = getelementptr i64, ptr %arguments, i64 1
  %n = load i64, ptr %n.slot
  br label %loop
loop:
  %k = phi i64 [0, %start], [%next, %loop]
  %tile = udiv i64 %k, 24
  %within = urem i64 %k, 24
  %cell = getelementptr [100 x float], ptr %x, i64 %tile, i64 %within
  store float 1.0, ptr %cell
  %next = add nuw nsw i64 %k, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}
