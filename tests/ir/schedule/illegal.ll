; RUN: not vcc-opt %s -p specialise,plan --no-overlap --schedule 'lanes lanes=8 axis=0' 2>&1 | FileCheck %s --check-prefix AXIS
; RUN: not vcc-opt %s -p specialise,plan --no-overlap --schedule 'gpu-threads' 2>&1 | FileCheck %s --check-prefix FORM
; RUN: not vcc-opt %s -p specialise,plan --no-overlap --schedule 'tile lanes=8 rows=2' 2>&1 | FileCheck %s --check-prefix TILE
; RUN: not vcc-opt %s -p specialise,plan --no-overlap --schedule 'lanes lames=8' 2>&1 | FileCheck %s --check-prefix WORD

; AXIS: cannot have the schedule 'lanes axis=0 lanes=8': it has no axis 0, since its rank is 1
; FORM: a region on x86-64-v3 cannot have the form 'gpu-threads'
; TILE: cannot have the schedule 'tile lanes=8 rows=2': it has no axis 1
; WORD: the form 'lanes' has no setting 'lames'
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
