; RUN: vcc-opt %s -p legalise-pointers --level spirv-1.2 | FileCheck %s

; CHECK-NOT: getelementptr
; CHECK: [[ADDRESS:%.*]] = add i64 {{.*}}%offset
; CHECK: inttoptr i64 [[ADDRESS]]
define ptx_kernel void @f(i64 %bits, i64 %offset) {
  %y = inttoptr i64 %bits to ptr addrspace(1)
  %cell = getelementptr i8, ptr addrspace(1) %y, i64 %offset
  store i32 1, ptr addrspace(1) %cell
  ret void
}
