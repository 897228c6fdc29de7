; RUN: vcc-opt %s -p loosen-symbols | FileCheck %s

; CHECK-NOT: llvm.used
; CHECK: define linkonce_odr void @f() {
; CHECK: call void @f()
$f = comdat any
@llvm.used = appending global [1 x ptr] [ptr @f]
@alias = alias void (), ptr @f

define linkonce_odr void @f() comdat {
  call void @alias()
  ret void
}
