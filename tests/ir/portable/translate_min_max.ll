; RUN: vcc-opt %s -p translate-min-max | FileCheck %s

; CHECK: [[GREATER:%.*]] = fcmp ogt <4 x float> %a, %b
; CHECK: select <4 x i1> [[GREATER]], <4 x float> %a, <4 x float> %b
define <4 x float> @f(<4 x float> %a, <4 x float> %b) {
  %most = call <4 x float> @llvm.x86.sse.max.ps(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %most
}
