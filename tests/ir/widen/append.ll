; RUN: vcc-opt %s -p widen --schedule 'lanes lanes=8' | FileCheck %s --implicit-check-not scatter

; One atomic takes the places of all the active lanes.
; CHECK-LABEL: @wide(
; CHECK: @llvm.ctpop
; CHECK: atomicrmw add
; CHECK-NOT: atomicrmw
; CHECK: @"vcc.compress
; CHECK: @llvm.masked.store.v8i32
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %count, ptr %list) {
  %cell = getelementptr i32, ptr %x, i64 %j
  %value = load i32, ptr %cell
  %wanted = icmp sgt i32 %value, 0
  br i1 %wanted, label %keep, label %end
keep:
  %place = atomicrmw add ptr %count, i64 1 monotonic
  %to = getelementptr i32, ptr %list, i64 %place
  store i32 %value, ptr %to
  br label %end
end:
  ret void
}
