; RUN: vcc-opt %s -p unwrap-indices --last | FileCheck %s

define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %x = load ptr, ptr %arguments
  %n.slot = getelementptr i64, ptr %arguments, i64 1
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @fits, ptr null, ptr null, i64 1, i64 1, i64 %n, ptr %x)
  %square = mul i64 %n, %n
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @may_wrap, ptr null, ptr null, i64 1, i64 1, i64 %square, ptr %x)
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @below_zero, ptr null, ptr null, i64 1, i64 1, i64 %n, ptr %x)
  ret void
}

; CHECK-LABEL: define {{.*}}@fits(
; CHECK-NOT: {{trunc|ashr}}
; CHECK: getelementptr {{.*}}, i64 %i
define internal void @fits(i64 %i0, i64 %i1, i64 %i, ptr %partial, ptr %x) #0 {
  %narrow = trunc i64 %i to i32
  %next = add i32 %narrow, 2
  %index = sext i32 %next to i64
  %cell = getelementptr float, ptr %x, i64 %index
  store float 1.0, ptr %cell
  ret void
}

; CHECK-LABEL: define {{.*}}@may_wrap(
; CHECK: ashr
define internal void @may_wrap(i64 %i0, i64 %i1, i64 %i, ptr %partial, ptr %x) #0 {
  %high = shl i64 %i, 32
  %offset = ashr exact i64 %high, 30
  %cell = getelementptr i8, ptr %x, i64 %offset
  store float 1.0, ptr %cell
  ret void
}

; CHECK-LABEL: define {{.*}}@below_zero(
; CHECK: {{zext|4294967295}}
define internal void @below_zero(i64 %i0, i64 %i1, i64 %i, ptr %partial, ptr %x) #0 {
  %narrow = trunc i64 %i to i32
  %before = add i32 %narrow, -1
  %index = zext i32 %before to i64
  %cell = getelementptr float, ptr %x, i64 %index
  store float 1.0, ptr %cell
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
