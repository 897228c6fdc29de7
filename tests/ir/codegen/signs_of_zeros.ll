; RUN: vcc-opt %s -p keep-signs-of-zeros --level sm_75 | FileCheck %s

; CHECK: select i1 %negative, i32 %{{.*}}, i32 0
define float @f(float %x) {
  %negative = fcmp olt float %x, 0.0
  %least = select i1 %negative, float %x, float 0.0
  ret float %least
}
