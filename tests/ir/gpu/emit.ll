; RUN: vcc-opt %s -p specialise,plan,emit --no-overlap --last --level sm_75 --schedule 'gpu-threads' | FileCheck %s --check-prefix BYTHREAD
; RUN: vcc-opt %s -p specialise,plan,emit,finish --no-overlap --last --level sm_75 --schedule 'gpu-threads merge-in-block' | FileCheck %s --check-prefix BYBLOCK

; BYTHREAD: define {{.*}}ptx_kernel void
; BYTHREAD-NOT: @llvm.nvvm.shfl
; BYTHREAD: define {{.*}}ptx_kernel void @{{.*}}_merge(
; BYBLOCK-NOT: define {{.*}}@kernel(
; BYBLOCK: define {{.*}}ptx_kernel void
; BYBLOCK: @llvm.nvvm.shfl
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %x = load ptr, ptr %arguments
  %n.slot = getelementptr i64, ptr %arguments, i64 1
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @body, ptr @merge, ptr %results, i64 1, i64 1, i64 %n, ptr %x)
  ret void
}

define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) #0 {
  %cell = getelementptr float, ptr %x, i64 %j
  %value = load float, ptr %cell
  %before = load float, ptr %partial
  %after = fadd float %before, %value
  store float %after, ptr %partial
  ret void
}

define internal void @merge(ptr %partial, ptr %other, ptr %x) {
  %value = load float, ptr %other
  %before = load float, ptr %partial
  %after = fadd float %before, %value
  store float %after, ptr %partial
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="1" "vcc.rank"="1" "vcc.size"="4" "vcc.alignment"="4" }
