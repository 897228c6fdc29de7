; RUN: vcc-opt %s -p lower-callbacks | FileCheck %s

; CHECK-LABEL: define {{.*}}i32 @kernel(
; CHECK-NOT: @vcc_fail
; CHECK: call void %
; CHECK-NEXT: ret i32 1
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  call void @vcc_fail(ptr null, ptr null, i64 1, i64 2, i64 3)
  unreachable
}

declare void @vcc_fail(ptr, ptr, i64, i64, i64)
