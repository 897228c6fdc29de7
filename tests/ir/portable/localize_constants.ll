; RUN: vcc-opt %s -p localize-constants | FileCheck %s

; The kernel runs the initialiser itself, on a copy of its own.
; CHECK-LABEL: define void @vcc.kernel(
; CHECK-NOT: @answer
; CHECK: store i32 42, ptr %results
@answer = global i32 0, !vcc.initialiser !0

define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %value = load i32, ptr @answer
  store i32 %value, ptr %results
  ret void
}

define void @initialise() {
  store i32 42, ptr @answer
  ret void
}

!0 = !{ptr @initialise}
