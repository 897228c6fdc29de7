; RUN: vcc-opt %s -p merge-channels | FileCheck %s

; The index of 3 is gone, and one iteration stores all the channels, with no loop.
; CHECK: @vcc.region(ptr @body, ptr null, ptr null, i64 1, i64 1, i64 %n,
; CHECK-LABEL: define internal void @body(
; CHECK-NOT: phi
; CHECK: store i8 0
; CHECK: store i8 1
; CHECK: store i8 2
; CHECK: "vcc.rank"="1"
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %x = load ptr, ptr %arguments
  %n.slot = getelementptr i64, ptr %arguments, i64 1
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @body, ptr null, ptr null, i64 1, i64 %n, i64 3, ptr %x)
  ret void
}

define internal void @body(i64 %i0, i64 %pixel, i64 %channel, ptr %partial, ptr %x) #0 {
  %cell = getelementptr inbounds [3 x i8], ptr %x, i64 %pixel, i64 %channel
  %value = trunc i64 %channel to i8
  store i8 %value, ptr %cell
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="2" "vcc.size"="0" "vcc.alignment"="1" }
