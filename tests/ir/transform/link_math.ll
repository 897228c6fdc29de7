; RUN: vcc-opt %s -p link-math | FileCheck %s

; CHECK-LABEL: @f(
; CHECK-NOT: @llvm.exp
; CHECK: @llvm.fmuladd
; CHECK-NOT: @llvm.exp
; CHECK: ret float
define float @f(float %x) {
  %y = call float @llvm.exp(float %x)
  ret float %y
}
