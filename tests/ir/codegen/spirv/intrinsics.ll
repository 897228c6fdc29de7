; RUN: vcc-opt %s -p legalise-intrinsics --level spirv-1.2 | FileCheck %s

; CHECK: call {{.*}}get_local_id
define ptx_kernel void @f(ptr %y) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %thread, ptr %y
  ret void
}
