; RUN: vcc-opt %s -p expand-powers | FileCheck %s --implicit-check-not 'call float @llvm.powi'

; A loop of products, and a reciprocal for a negative exponent.
; CHECK: phi float
; CHECK: fmul float
; CHECK: fdiv float 1.0
define float @f(float %x, i32 %n) {
  %power = call float @llvm.powi.f32.i32(float %x, i32 %n)
  ret float %power
}
