; RUN: vcc-opt %s -p specialise,plan,emit --last --schedule 'lanes lanes=8 square=2' | FileCheck %s
; RUN: not vcc-opt %s -p specialise,plan --schedule 'lanes lanes=8 square=3' 2>&1 | FileCheck %s --check-prefix POWER
; RUN: not vcc-opt %s -p specialise,plan --schedule 'lanes lanes=8 square=2 masked-edges' 2>&1 | FileCheck %s --check-prefix POWER
; RUN: not vcc-opt %s -p specialise,plan --schedule 'lanes lanes=8 square=2 row-axis=0' 2>&1 | FileCheck %s --check-prefix AXIS
; RUN: not vcc-opt %s -p specialise,plan --level hexagon-v68 --schedule 'lanes lanes=32 square=2' 2>&1 | FileCheck %s --check-prefix HVX

; Eight lanes are two rows of four.
; CHECK-DAG: <{{i32|i64}} 0, {{i32|i64}} 0, {{i32|i64}} 0, {{i32|i64}} 0, {{i32|i64}} 1, {{i32|i64}} 1, {{i32|i64}} 1, {{i32|i64}} 1>
; POWER: 'square' must be a power of two, and excludes 'masked-edges'
; AXIS: it has no axis 0
; HVX: hexagon-v68 cannot choose among its lanes
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %x = load ptr, ptr %arguments
  %n.slot = getelementptr i64, ptr %arguments, i64 1
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @body, ptr null, ptr null, i64 1, i64 %n, i64 100, ptr %x)
  ret void
}

define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) #0 {
  %cell = getelementptr [100 x i32], ptr %x, i64 %i, i64 %j
  store i32 5, ptr %cell
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="2" "vcc.size"="0" "vcc.alignment"="1" }
