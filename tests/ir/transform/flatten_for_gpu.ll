; RUN: vcc-opt %s -p flatten-for-gpu --level sm_75 | FileCheck %s

; CHECK-LABEL: @body(i64
; CHECK-COUNT-2: fmul float
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %x = load ptr, ptr %arguments
  %y.slot = getelementptr i64, ptr %arguments, i64 1
  %y = load ptr, ptr %y.slot
  %n.slot = getelementptr i64, ptr %arguments, i64 2
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @body, ptr null, ptr null, i64 1, i64 1, i64 %n, ptr %x, ptr %y)
  ret void
}

define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %y) #0 {
  %pair = load <2 x float>, ptr %x
  %squares = fmul <2 x float> %pair, %pair
  store <2 x float> %squares, ptr %y
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
