; RUN: vcc-opt %s -p unify-axes,simplify-portable --last \
; RUN:   --signature '{"parameters":[{"kind":"view","element":"f32","writable":false,"axes":[["N",-1]]},{"kind":"view","element":"f32","writable":true,"axes":[["N",-1]]}],"result":{"kind":"void"}}' | FileCheck %s

; Slots 1 and 5 are the sizes of two views of axis N.
; CHECK: store i64 0, ptr %results
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %first.slot = getelementptr i64, ptr %arguments, i64 1
  %second.slot = getelementptr i64, ptr %arguments, i64 5
  %first = load i64, ptr %first.slot
  %second = load i64, ptr %second.slot
  %difference = sub i64 %first, %second
  store i64 %difference, ptr %results
  ret void
}
