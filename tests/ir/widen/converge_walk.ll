; RUN: vcc-opt %s -p converge | FileCheck %s

; The deepest lanes go first, and of those the ones at the same node. The tree is read at that node alone.
; CHECK: call i32 @"vcc.greatest
; CHECK: [[NODE:%.*]] = call i32 @"vcc.first_lane
; CHECK: [[WIDE:%.*]] = sext i32 [[NODE]] to i64
; CHECK: getelementptr i32, ptr %tree, i64 [[WIDE]]
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %queries, ptr %tree) {
start:
  %stack = alloca [16 x i32]
  %query.cell = getelementptr i32, ptr %queries, i64 %j
  %query = load i32, ptr %query.cell
  store i32 1, ptr %stack
  br label %pop
pop:
  %depth = phi i32 [1, %start], [%next, %test]
  %below = add nsw i32 %depth, -1
  %top = getelementptr inbounds i32, ptr %stack, i32 %below
  %node = load i32, ptr %top
  %wide = sext i32 %node to i64
  %link = getelementptr i32, ptr %tree, i64 %wide
  %child = load i32, ptr %link
  %enters = icmp slt i32 %child, %query
  br i1 %enters, label %push, label %test
push:
  store i32 %child, ptr %top
  %sibling = add i32 %child, 1
  %above = getelementptr inbounds i32, ptr %stack, i32 %depth
  store i32 %sibling, ptr %above
  %deeper = add nsw i32 %depth, 1
  br label %test
test:
  %next = phi i32 [%below, %pop], [%deeper, %push]
  %more = icmp sgt i32 %next, 0
  br i1 %more, label %pop, label %end
end:
  store i32 %child, ptr %query.cell
  ret void
}
