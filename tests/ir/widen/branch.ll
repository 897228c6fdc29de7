; RUN: vcc-opt %s -p widen | FileCheck %s

; CHECK: [[VALUES:%.*]] = load <4 x float>
; CHECK: fcmp ogt <4 x float> [[VALUES]], zeroinitializer
; CHECK: call void @llvm.masked.store.v4f32.p0(<4 x float> [[VALUES]]
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %y) {
  %from = getelementptr float, ptr %x, i64 %j
  %value = load float, ptr %from
  %positive = fcmp ogt float %value, 0.0
  br i1 %positive, label %then, label %end
then:
  %to = getelementptr float, ptr %y, i64 %j
  store float %value, ptr %to
  br label %end
end:
  ret void
}
