; RUN: vcc-opt %s -p inline | FileCheck %s

; A call through a constant pointer is inlined too.
; CHECK-LABEL: define void @vcc.kernel(
; CHECK-NOT: call
; CHECK: store i32 7, ptr %results
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  call void @apply(ptr @seven, ptr %results)
  ret void
}

define void @apply(ptr %function, ptr %to) {
  call void %function(ptr %to)
  ret void
}

define void @seven(ptr %to) {
  store i32 7, ptr %to
  ret void
}
