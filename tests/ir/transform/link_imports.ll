; RUN: vcc-opt %s -p link-imports --level sm_75 | FileCheck %s

; CHECK: define internal i32 @vcc.import.memcmp(
define i32 @f(ptr %a, ptr %b, i64 %n) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
  ret i32 %order
}

declare i32 @memcmp(ptr, ptr, i64)
