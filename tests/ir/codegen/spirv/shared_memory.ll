; RUN: vcc-opt %s -p expose-shared-memory,declare-as-opencl --last --level spirv-1.2 | FileCheck %s

; CHECK: @f.shared = {{.*}} undef
; CHECK: define spir_kernel void @f(
; CHECK: = getelementptr {{.*}}@f.shared, i64 8
@memory = internal addrspace(3) global [16 x i8] poison

define ptx_kernel void @f() {
  store i32 1, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @memory, i64 8)
  ret void
}
