; RUN: vcc-opt %s -p avoid-x86-faults | FileCheck %s

; CHECK: store volatile i8 0
; CHECK: ashr <4 x i32> {{.*}}, splat (i32 20)
define <4 x i64> @f(<4 x i16> %a, <4 x i16> %b) {
  %left = sext <4 x i16> %a to <4 x i64>
  %right = sext <4 x i16> %b to <4 x i64>
  %product = mul <4 x i64> %left, %right
  %high = ashr <4 x i64> %product, splat (i64 20)
  ret <4 x i64> %high
}

; CHECK-LABEL: @few_bytes(
; CHECK: sext <4 x i8> %a to <4 x i16>
; CHECK: srem <4 x i16> {{.*}}, splat (i16 -3)
define <4 x i8> @few_bytes(<4 x i8> %a) {
  %rest = srem <4 x i8> %a, splat (i8 -3)
  ret <4 x i8> %rest
}
