; RUN: vcc-opt %s -p read-bits-from-numbers --level sm_75 | FileCheck %s

; CHECK: [[LANE:%.*]] = extractelement <4 x i32> %x, i64 1
; CHECK: and i32 [[LANE]], 1
define i1 @f(<4 x i32> %x) {
  %bits = bitcast <4 x i32> %x to <128 x i1>
  %bit = extractelement <128 x i1> %bits, i64 32
  ret i1 %bit
}
