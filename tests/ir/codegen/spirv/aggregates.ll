; RUN: vcc-opt %s -p take-aggregates-apart --level spirv-1.2 | FileCheck %s

; CHECK-NOT: select i1 %which, {
; CHECK: select i1 %which, i32
define ptx_kernel void @f(i1 %which, i32 %a, ptr %y) {
  %pair = insertvalue { i32, i32 } zeroinitializer, i32 %a, 0
  %chosen = select i1 %which, { i32, i32 } %pair, { i32, i32 } { i32 1, i32 2 }
  %first = extractvalue { i32, i32 } %chosen, 0
  store i32 %first, ptr %y
  ret void
}
