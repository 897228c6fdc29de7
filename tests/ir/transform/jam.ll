; RUN: vcc-opt %s -p alias-scopes,jam --no-overlap --schedule 'serial jam=2' --last | FileCheck %s

; Two rows' sums become one region, whose body loads from both rows.
; CHECK: @vcc.region(ptr @term,
; CHECK-LABEL: define internal void @merge(
; CHECK: @vcc.region(ptr nonnull @[[BOTH:[^,]*]],
; CHECK: define internal void @[[BOTH]](
; CHECK-COUNT-2: fadd float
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
  %total = alloca float
  store float 0.0, ptr %total
  %row = getelementptr [100 x float], ptr %x, i64 %j
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @term, ptr @merge, ptr %total, i64 1, i64 1, i64 100, ptr %row)
  %sum = load float, ptr %total
  %cell = getelementptr float, ptr %y, i64 %j
  store float %sum, ptr %cell
  ret void
}

define internal void @term(i64 %i0, i64 %i1, i64 %k, ptr %partial, ptr %row) #1 {
  %cell = getelementptr float, ptr %row, i64 %k
  %value = load float, ptr %cell
  %before = load float, ptr %partial
  %after = fadd float %before, %value
  store float %after, ptr %partial
  ret void
}

define internal void @merge(ptr %partial, ptr %other, ptr %row) {
  %value = load float, ptr %other
  %before = load float, ptr %partial
  %after = fadd float %before, %value
  store float %after, ptr %partial
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
attributes #1 = { "vcc.kind"="1" "vcc.rank"="1" "vcc.size"="4" "vcc.alignment"="4" }
