; RUN: vcc-opt %s -p prepare-checks --check | FileCheck %s

; The division is marked before anything can fold it.
; CHECK: call {{.*}}@vcc_check_div
; CHECK: sdiv i32 %a, %b
define i32 @f(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  ret i32 %quotient
}
