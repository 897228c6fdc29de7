; RUN: vcc-opt %s -p isolate | FileCheck %s

; CHECK: @0 = private constant i32 5
; CHECK: define void @vcc.kernel(ptr %host, ptr noalias %arguments, ptr noalias %results)
; CHECK-NOT: @unused
; CHECK-NOT: target-cpu
@five = constant i32 5

define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) "target-cpu"="znver3" {
  store ptr @five, ptr %results
  ret void
}

define void @unused() {
  ret void
}
