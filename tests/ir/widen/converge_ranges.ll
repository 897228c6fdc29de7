; RUN: vcc-opt %s -p converge | FileCheck %s
; RUN: vcc-opt %s -p converge,widen --last | FileCheck %s --check-prefix WIDE

; The loop runs once for each range that some lane has.
; CHECK: turn:
; CHECK: call i32 @"vcc.first_lane
; CHECK: br i1 {{.*}}, label %mine, label %next
; CHECK: br i1 {{.*}}, label %turn, !llvm.loop

; Within a turn, all lanes read the same item.
; WIDE-LABEL: @wide(
; WIDE: [[CELL:%[^ ]*]] = getelementptr i32, ptr %{{.*}}, i32 %
; WIDE-NEXT: load i32, ptr [[CELL]]
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %homes, ptr %starts, ptr %items) {
start:
  %own.cell = getelementptr i32, ptr %x, i64 %j
  %own = load i32, ptr %own.cell
  %home.cell = getelementptr i32, ptr %homes, i64 %j
  %home = load i32, ptr %home.cell
  %first.cell = getelementptr i32, ptr %starts, i32 %home
  %first = load i32, ptr %first.cell
  %last.cell = getelementptr i32, ptr %first.cell, i64 1
  %last = load i32, ptr %last.cell
  br label %loop
loop:
  %k = phi i32 [%first, %start], [%next, %loop]
  %sum = phi i32 [0, %start], [%added, %loop]
  %item.cell = getelementptr i32, ptr %items, i32 %k
  %item = load i32, ptr %item.cell
  %apart = sub i32 %item, %own
  %square = mul i32 %apart, %apart
  %added = add i32 %sum, %square
  %next = add nsw i32 %k, 1
  %more = icmp slt i32 %next, %last
  br i1 %more, label %loop, label %end
end:
  store i32 %added, ptr %own.cell
  ret void
}
