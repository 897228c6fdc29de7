; RUN: vcc-opt %s -p freeze-layout --level hexagon-v68 | FileCheck %s

; CHECK: mul {{.*}}i64 %i, 8
; CHECK: [[BITS:%.*]] = load i64
; CHECK: inttoptr i64 [[BITS]] to ptr
define ptr @f(ptr %pointers, i64 %i) {
  %cell = getelementptr ptr, ptr %pointers, i64 %i
  %pointer = load ptr, ptr %cell
  ret ptr %pointer
}
