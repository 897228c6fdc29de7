; RUN: vcc-opt %s -p alias-scopes,widen-appends --last --no-overlap | FileCheck %s
; RUN: vcc-opt %s -p alias-scopes,widen-appends --last | FileCheck %s --check-prefix OVERLAP

; The scalar loop stays, for the last trips.
; CHECK-DAG: load <8 x i32>
; CHECK-DAG: @"vcc.compress
; CHECK-DAG: @llvm.ctpop
; CHECK-DAG: store i32 %value

; If the list may be x, a trip could read what an earlier one has appended.
; OVERLAP-NOT: x i32>
; OVERLAP: store i32 %value
; OVERLAP-NOT: x i32>
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
start:
  %x = load ptr, ptr %arguments
  %list.slot = getelementptr i64, ptr %arguments, i64 1
  %list = load ptr, ptr %list.slot
  %n.slot = getelementptr i64, ptr %arguments, i64 2
  %n = load i64, ptr %n.slot
  br label %loop
loop:
  %k = phi i64 [0, %start], [%next, %latch]
  %length = phi i64 [0, %start], [%new.length, %latch]
  %from = getelementptr inbounds i32, ptr %x, i64 %k
  %value = load i32, ptr %from
  %wanted = icmp sgt i32 %value, 0
  br i1 %wanted, label %keep, label %latch
keep:
  %to = getelementptr inbounds i32, ptr %list, i64 %length
  store i32 %value, ptr %to
  %longer = add nsw i64 %length, 1
  br label %latch
latch:
  %new.length = phi i64 [%length, %loop], [%longer, %keep]
  %next = add nuw nsw i64 %k, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}
