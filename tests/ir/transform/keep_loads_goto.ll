; RUN: vcc-opt %s -p keep-loads --schedule 'lanes lanes=4 keep=64' | FileCheck %s

; A goto runs the nest again after a store, so what the first run kept would be stale.
; CHECK: @body(
; CHECK-NOT: alloca
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, i64 %n, i1 %skips) {
start:
  br i1 %skips, label %end, label %before.outer
before.outer:
  br label %outer
outer:
  %pass = phi i64 [0, %before.outer], [%next.pass, %latch]
  %so.far = phi float [0.0, %before.outer], [%sum, %latch]
  br label %inner
inner:
  %k = phi i64 [0, %outer], [%next, %inner]
  %before = phi float [%so.far, %outer], [%sum, %inner]
  %cell = getelementptr [100 x float], ptr %x, i64 %j, i64 %k
  %value = load float, ptr %cell
  %sum = fadd float %before, %value
  %next = add i64 %k, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %latch, label %inner
latch:
  %next.pass = add i64 %pass, 1
  %last = icmp eq i64 %next.pass, %n
  br i1 %last, label %end, label %outer
end:
  store float 1.0, ptr %x
  %again = load i1, ptr %partial
  br i1 %again, label %before.outer, label %done.all
done.all:
  ret void
}
