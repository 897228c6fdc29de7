; RUN: vcc-opt %s -p ignore-nan --fast-math | FileCheck %s

; CHECK-LABEL: define internal void @body(
; CHECK: %is.nan = fcmp false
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
  %is.greater = fcmp ogt float %value, %before
  %is.nan = fcmp uno float %value, 0.0
  %wins = or i1 %is.greater, %is.nan
  %after = select i1 %wins, float %value, float %before
  store float %after, ptr %partial
  ret void
}

define internal void @merge(ptr %partial, ptr %other, ptr %x) {
  %value = load float, ptr %other
  %before = load float, ptr %partial
  %after = call float @llvm.maximum(float %before, float %value)
  store float %after, ptr %partial
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="2" "vcc.rank"="1" "vcc.size"="4" "vcc.alignment"="4" }
