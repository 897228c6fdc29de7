; RUN: vcc-opt %s -p alias-scopes,privatise-atomics --no-overlap --schedule 'serial tables=1 table-cells=256' --last | FileCheck %s

; A byte cannot index past the table, so there is no test.
; CHECK-LABEL: @body(i64
; CHECK: call ptr @vcc.table(i32 0)
; CHECK-NOT: br
; CHECK: ret void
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
  %cell = getelementptr i8, ptr %x, i64 %j
  %byte = load i8, ptr %cell
  %position = zext i8 %byte to i64
  %bin = getelementptr i32, ptr %y, i64 %position
  atomicrmw add ptr %bin, i32 1 monotonic
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
