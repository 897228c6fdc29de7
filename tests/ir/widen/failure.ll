; RUN: vcc-opt %s -p prepare-lanes | FileCheck %s

; CHECK: call void {{.*}}@vcc.fail_if(i1
; CHECK-NOT: unreachable
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %y) {
  %from = getelementptr float, ptr %x, i64 %j
  %value = load float, ptr %from
  %positive = fcmp ogt float %value, 0.0
  br i1 %positive, label %then, label %end
then:
  call void @vcc_fail(ptr null, ptr null, i64 %j, i64 0, i64 0)
  unreachable
end:
  ret void
}

declare void @vcc_fail(ptr, ptr, i64, i64, i64) noreturn
