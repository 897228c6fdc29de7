; RUN: vcc-opt %s -p mask-increments --level x86-64-v4 | FileCheck %s

; CHECK: [[MORE:%.*]] = add <16 x i32> %count, splat (i32 1)
; CHECK: select <16 x i1> %mask, <16 x i32> [[MORE]], <16 x i32> %count
define <16 x i32> @f(<16 x i32> %count, <16 x i1> %mask) {
  %ones = zext <16 x i1> %mask to <16 x i32>
  %sum = add <16 x i32> %count, %ones
  ret <16 x i32> %sum
}
