; RUN: vcc-opt %s -p expose-appends | FileCheck %s

; CHECK-LABEL: define i32 @odd(
; CHECK: store
; CHECK-NEXT: [[RAISED:%.*]] = add i32 %length, 1
; CHECK: phi i32 [ [[RAISED]], %keep ], [ %length, %head ]
define i32 @odd(ptr %from, ptr %to, i64 %count) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %length = phi i32 [ 0, %entry ], [ %grown, %latch ]
  %cell = getelementptr i32, ptr %from, i64 %i
  %value = load i32, ptr %cell
  %bit = and i32 %value, 1
  %grown = add i32 %length, %bit
  %is.even = icmp eq i32 %bit, 0
  br i1 %is.even, label %latch, label %keep
keep:
  %place = getelementptr i32, ptr %to, i32 %length
  store i32 %value, ptr %place
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %head, label %end
end:
  ret i32 %grown
}

; This one counts the cells that it does not store.
; CHECK-LABEL: define i32 @opposite(
; CHECK: %grown = add i32 %length, %bit
define i32 @opposite(ptr %from, ptr %to, i64 %count) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %length = phi i32 [ 0, %entry ], [ %grown, %latch ]
  %cell = getelementptr i32, ptr %from, i64 %i
  %value = load i32, ptr %cell
  %bit = lshr i32 %value, 31
  %grown = add i32 %length, %bit
  %is.natural = icmp sgt i32 %value, -1
  br i1 %is.natural, label %keep, label %latch
keep:
  %place = getelementptr i32, ptr %to, i32 %length
  store i32 %value, ptr %place
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %head, label %end
end:
  ret i32 %grown
}
