; RUN: vcc-opt %s -p alias-scopes,mark-invariant-loads --level sm_75 --last --no-overlap | FileCheck %s
; RUN: vcc-opt %s -p alias-scopes,mark-invariant-loads --level sm_75 --last | FileCheck %s --check-prefix OVERLAP

; CHECK: load float, {{.*}}!invariant.load {{.*}}!alias.scope
; CHECK: store float {{.*}}!noalias
; OVERLAP: load float
; OVERLAP-NOT: !invariant.load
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
  %from = getelementptr float, ptr %x, i64 %j
  %to = getelementptr float, ptr %y, i64 %j
  %value = load float, ptr %from
  store float %value, ptr %to
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
