; RUN: vcc-opt %s -p assume-guards,simplify --guard 2 64 --last | FileCheck %s

; A guard's value reaches the body, which then needs no capture for it.
; CHECK: @vcc.region({{.*}}, i64 1, i64 1, i64 64, ptr %x
; CHECK: store i64 64
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %x = load ptr, ptr %arguments
  %y.slot = getelementptr i64, ptr %arguments, i64 1
  %y = load ptr, ptr %y.slot
  %n.slot = getelementptr i64, ptr %arguments, i64 2
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @body, ptr null, ptr null, i64 1, i64 1, i64 %n, ptr %x, i64 %n)
  ret void
}

define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, i64 %n) #0 {
  %cell = getelementptr i64, ptr %x, i64 %j
  store i64 %n, ptr %cell
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
