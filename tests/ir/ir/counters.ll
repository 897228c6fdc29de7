; RUN: vcc-opt %s -p simplify | FileCheck %s

; Of two loops that differ only in their start, the one that starts from loaded data keeps its counter narrow.
; CHECK: from_data:
; CHECK-NEXT: phi i32
; CHECK: from_zero:
; CHECK-NEXT: phi i64
target datalayout = "e-m:e-i64:64-n8:16:32:64"

define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
start:
  %x = load ptr, ptr %arguments
  %first = load i32, ptr %x
  %end = load i32, ptr %results
  br label %from_data
from_data:
  %j = phi i32 [%first, %start], [%next.j, %from_data]
  %wide.j = sext i32 %j to i64
  %cell.j = getelementptr inbounds float, ptr %x, i64 %wide.j
  store float 1.0, ptr %cell.j
  %next.j = add nsw i32 %j, 1
  %more.j = icmp slt i32 %next.j, %end
  br i1 %more.j, label %from_data, label %from_zero
from_zero:
  %k = phi i32 [0, %from_data], [%next.k, %from_zero]
  %wide.k = sext i32 %k to i64
  %cell.k = getelementptr inbounds double, ptr %x, i64 %wide.k
  store double 1.0, ptr %cell.k
  %next.k = add nsw i32 %k, 1
  %more.k = icmp slt i32 %next.k, %end
  br i1 %more.k, label %from_zero, label %done
done:
  ret void
}
