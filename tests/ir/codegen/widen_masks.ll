; RUN: vcc-opt %s -p widen-masks | FileCheck %s

; CHECK: and <8 x i32>
define <8 x float> @f(<8 x float> %a, <8 x float> %b) {
  %less = fcmp olt <8 x float> %a, %b
  %positive = fcmp ogt <8 x float> %a, zeroinitializer
  %both = and <8 x i1> %less, %positive
  %chosen = select <8 x i1> %both, <8 x float> %a, <8 x float> %b
  ret <8 x float> %chosen
}
