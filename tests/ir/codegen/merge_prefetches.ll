; RUN: vcc-opt %s -p merge-prefetches | FileCheck %s

; CHECK: @llvm.prefetch.p0(ptr %x,
; CHECK-NEXT: @llvm.prefetch.p0(ptr %far,
define void @f(ptr %x) {
  %near = getelementptr i8, ptr %x, i64 8
  %far = getelementptr i8, ptr %x, i64 64
  call void @llvm.prefetch(ptr %x, i32 0, i32 3, i32 1)
  call void @llvm.prefetch(ptr %near, i32 0, i32 3, i32 1)
  call void @llvm.prefetch(ptr %far, i32 0, i32 3, i32 1)
  ret void
}
