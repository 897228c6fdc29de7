; RUN: vcc-opt %s -p approximate-roots --level x86-64-v4 | FileCheck %s

; Only the division that may be approximate becomes a product.
; CHECK: call float @{{.*}}inverse_root{{.*}}(float %x)
; CHECK-NOT: fdiv
; CHECK: fmul {{.*}}float %a,
; CHECK-NOT: fdiv
; CHECK: %exact = fdiv float %b, %root
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %y, ptr %z, float %a, float %b, float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %rough = fdiv afn arcp float %a, %root
  store float %rough, ptr %y
  %exact = fdiv float %b, %root
  store float %exact, ptr %z
  ret void
}
