; RUN: vcc-opt %s -p lower-exceptions | FileCheck %s

; CHECK: assertion 'i < n' failed at a.cpp:7
; CHECK-LABEL: @f(
; CHECK-NOT: invoke
; CHECK: call void @g()
; CHECK: call void {{.*}}@vcc_fail(
; CHECK-NOT: landingpad
@condition = constant [6 x i8] c"i < n\00"
@file = constant [6 x i8] c"a.cpp\00"

define void @f() personality ptr null {
  invoke void @g() to label %next unwind label %pad
next:
  call void @__assert_fail(ptr @condition, ptr @file, i32 7, ptr null)
  unreachable
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare void @g()
declare void @__assert_fail(ptr, ptr, i32, ptr)
