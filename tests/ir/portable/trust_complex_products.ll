; RUN: vcc-opt %s -p trust-complex-products | FileCheck %s

; CHECK: br i1 false, label %loose
; CHECK: br i1 %is.nan, label %strict
define void @f(float %a, float %b) {
  %may.be.nan = fcmp afn uno float %a, %a
  br i1 %may.be.nan, label %loose, label %next
loose:
  call afn <2 x float> @__mulsc3(float %a, float %a, float %a, float %a)
  br label %next
next:
  %is.nan = fcmp uno float %b, %b
  br i1 %is.nan, label %strict, label %end
strict:
  call <2 x float> @__mulsc3(float %b, float %b, float %b, float %b)
  br label %end
end:
  ret void
}

declare <2 x float> @__mulsc3(float, float, float, float)
