; RUN: vcc-opt %s -p lower-dot-products --level x86-64-v4-vnni | FileCheck %s

; CHECK-LABEL: @pairs(
; CHECK: [[PRODUCTS:%.*]] = call <16 x i32> @llvm.x86.avx512.pmaddw.d.512(
; CHECK: add <16 x i32> %sums, [[PRODUCTS]]
define <16 x i32> @pairs(<16 x i32> %sums, <16 x i32> %left, <16 x i32> %right) {
  %result = call <16 x i32> @vcc.dot(<16 x i32> %sums, <16 x i32> %left, <16 x i32> %right, i32 0)
  ret <16 x i32> %result
}

; The unsigned operand comes first.
; CHECK-LABEL: @signed_by_unsigned(
; CHECK-DAG: [[UNSIGNED:%.*]] = bitcast <16 x i32> %right
; CHECK-DAG: [[SIGNED:%.*]] = bitcast <16 x i32> %left
; CHECK: @llvm.x86.avx512.vpdpbusd.512(<16 x i32> %sums, <64 x i8> [[UNSIGNED]], <64 x i8> [[SIGNED]])
define <16 x i32> @signed_by_unsigned(<16 x i32> %sums, <16 x i32> %left, <16 x i32> %right) {
  %result = call <16 x i32> @vcc.dot(<16 x i32> %sums, <16 x i32> %left, <16 x i32> %right, i32 4)
  ret <16 x i32> %result
}

declare <16 x i32> @vcc.dot(<16 x i32>, <16 x i32>, <16 x i32>, i32)
