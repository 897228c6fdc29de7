; RUN: vcc-opt %s -p pool-constants --level sm_75 | FileCheck %s

; CHECK: call ptr @vcc.given_address(
; CHECK-NOT: @table
; CHECK: load i32
@table = private constant [2 x i32] [i32 3, i32 4]

define i32 @f(i64 %i) {
  %cell = getelementptr i32, ptr @table, i64 %i
  %value = load i32, ptr %cell
  ret i32 %value
}
