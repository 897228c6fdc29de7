; RUN: vcc-opt %s -p widen --schedule 'lanes lanes=4 skip=4' | FileCheck %s

; If no lane enters the outer branch, one jump passes the inner branch too.
; CHECK-LABEL: @wide(
; CHECK: fcmp ogt <4 x float>
; CHECK: br i1 {{.*}}, label %{{.*}}, label %[[END:[^ ,]+]]
; CHECK: @llvm.sqrt.v4f32
; CHECK: fdiv <4 x float>
; CHECK: @llvm.masked.store
; CHECK: {{^}}[[END]]:
define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x, ptr %y) {
  %from = getelementptr float, ptr %x, i64 %j
  %value = load float, ptr %from
  %positive = fcmp ogt float %value, 0.0
  br i1 %positive, label %outer, label %end
outer:
  %root = call float @llvm.sqrt.f32(float %value)
  %small = fcmp olt float %root, 9.0
  br i1 %small, label %inner, label %join
inner:
  %inverse = fdiv float 1.0, %root
  store float %inverse, ptr %from
  br label %join
join:
  %to = getelementptr float, ptr %y, i64 %j
  store float %root, ptr %to
  br label %end
end:
  ret void
}
