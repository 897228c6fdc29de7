; RUN: vcc-opt %s -p settle-rounding | FileCheck %s
; RUN: vcc-opt %s -p settle-rounding --level x86-64-v2 | FileCheck %s --check-prefix PLAIN

; CHECK: call float @llvm.fma.f32(float %a, float %b, float %c)
; PLAIN-NOT: @llvm.fma
; PLAIN: fadd
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %sum = fadd contract float %product, %c
  store float %sum, ptr %partial
  ret void
}
