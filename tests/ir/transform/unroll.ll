; RUN: vcc-opt %s -p unroll --schedule 'stencil lanes=4 rows=2 unrolled=50' | FileCheck %s
; RUN: not vcc-opt %s -p unroll --schedule 'stencil lanes=4 rows=2 unrolled=2' 2>&1 | FileCheck %s --check-prefix SMALL

; CHECK-LABEL: @unrolled(
; CHECK-NOT: phi
; CHECK-COUNT-3: store float
; SMALL: cannot be unrolled
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) {
start:
  br label %loop
loop:
  %k = phi i64 [0, %start], [%next, %loop]
  %cell = getelementptr [100 x float], ptr %x, i64 %k, i64 %j
  store float 1.0, ptr %cell
  %next = add i64 %k, 1
  %done = icmp eq i64 %next, 3
  br i1 %done, label %end, label %loop
end:
  ret void
}
