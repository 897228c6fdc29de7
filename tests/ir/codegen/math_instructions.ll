; RUN: vcc-opt %s -p lower-math-instructions --level x86-64-v4 | FileCheck %s

; CHECK: @llvm.x86.avx512.mask.scalef.ps.512(
define <16 x float> @f(<16 x float> %x, <16 x float> %n) {
  %scaled = call <16 x float> @vcc_math_scale_f32(<16 x float> %x, <16 x float> %n)
  ret <16 x float> %scaled
}

declare <16 x float> @vcc_math_scale_f32(<16 x float>, <16 x float>)
