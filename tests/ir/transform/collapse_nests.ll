; RUN: vcc-opt %s -p alias-scopes,collapse-nests --last --no-overlap | FileCheck %s
; RUN: vcc-opt %s -p alias-scopes,collapse-nests --last | FileCheck %s --check-prefix OVERLAP

; CHECK: @vcc.region(ptr {{.*}}@row, ptr null, ptr null, i64 1, i64 %n, i64 100,
; CHECK-NOT: call {{.*}}@vcc.region

; If y may be x, the inner loop could change what the outer one has read.
; OVERLAP-COUNT-2: call {{.*}}@vcc.region
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %x = load ptr, ptr %arguments
  %y.slot = getelementptr i64, ptr %arguments, i64 1
  %y = load ptr, ptr %y.slot
  %n.slot = getelementptr i64, ptr %arguments, i64 2
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @row, ptr null, ptr null, i64 1, i64 1, i64 %n, ptr %x, ptr %y)
  ret void
}

define internal void @row(i64 %i0, i64 %i1, i64 %i, ptr %partial, ptr %x, ptr %y) #0 {
  %from = getelementptr float, ptr %x, i64 %i
  %value = load float, ptr %from
  %cells = getelementptr [100 x float], ptr %y, i64 %i
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @cell, ptr null, ptr null, i64 1, i64 1, i64 100, ptr %cells, float %value)
  ret void
}

define internal void @cell(i64 %i0, i64 %i1, i64 %j, ptr %partial, ptr %cells, float %value) #0 {
  %to = getelementptr float, ptr %cells, i64 %j
  store float %value, ptr %to
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
