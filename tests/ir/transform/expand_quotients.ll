; RUN: vcc-opt %s -p expand-quotients | FileCheck %s

; Floats are divided as doubles, and the library is called only on an unlikely branch.
; CHECK-COUNT-2: fdiv double
; CHECK: br i1 %{{[0-9]+}}, label %[[RARE:[0-9]+]], label %{{.*}}, !prof
; CHECK: {{^}}[[RARE]]: ; preds
; CHECK-NEXT: [[CALLED:%.*]] = call <2 x float> @__divsc3(
; CHECK: phi <2 x float> {{.*}}[ [[CALLED]], %[[RARE]] ]
define <2 x float> @f(float %a, float %b, float %c, float %d) {
  %quotient = call <2 x float> @__divsc3(float %a, float %b, float %c, float %d)
  ret <2 x float> %quotient
}

declare <2 x float> @__divsc3(float, float, float, float)
