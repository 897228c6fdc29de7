; RUN: vcc-opt %s -p avoid-hexagon-faults --level hexagon-v68 | FileCheck %s

; CHECK-NOT: select i1 %greater, float
; CHECK: select i1 {{.*}}, i32
define float @f(float %a, float %b) {
  %greater = fcmp ogt float %a, %b
  %most = select i1 %greater, float %a, float %b
  ret float %most
}
