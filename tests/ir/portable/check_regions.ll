; RUN: vcc-opt %s -p check-regions,outline-regions --last 2>%t | FileCheck %s --implicit-check-not @vcc.region
; RUN: FileCheck %s --check-prefix WARNING <%t

; A value passes from one iteration to the next, so the loop stays where it is.
; CHECK: phi float
; WARNING: warning: {{.*}}in order
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
start:
  %x = load ptr, ptr %arguments
  %n.slot = getelementptr i64, ptr %arguments, i64 1
  %n = load i64, ptr %n.slot
  %region = call i32 @vcc_region_open(i32 0, i32 1, i64 %n, i64 1, i64 1, ptr null, i64 0, i64 1)
  br label %test
test:
  %count = phi float [0.0, %start], [%next, %iteration]
  %more = call i1 @vcc_region_more(i32 %region)
  br i1 %more, label %iteration, label %end
iteration:
  %i = call i64 @vcc_region_index(i32 %region, i32 0)
  %cell = getelementptr float, ptr %x, i64 %i
  %next = fadd float %count, 1.0
  store float %next, ptr %cell
  br label %test
end:
  ret void
}

declare i32 @vcc_region_open(i32, i32, i64, i64, i64, ptr, i64, i64)
declare i1 @vcc_region_more(i32)
declare i64 @vcc_region_index(i32, i32)
