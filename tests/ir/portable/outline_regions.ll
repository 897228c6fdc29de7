; RUN: vcc-opt %s -p outline-regions | FileCheck %s

; CHECK: @vcc.region(ptr @[[BODY:.*]], ptr null, ptr null, i64 1, i64 1, i64 %n, ptr %x)
; CHECK: define internal void @[[BODY]](i64 %{{.*}}, i64 %{{.*}}, i64 [[I:%.*]], ptr {{.*}}, ptr {{.*}})
; CHECK: getelementptr float, ptr %{{.*}}, i64 [[I]]
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
start:
  %x = load ptr, ptr %arguments
  %n.slot = getelementptr i64, ptr %arguments, i64 1
  %n = load i64, ptr %n.slot
  %region = call i32 @vcc_region_open(i32 0, i32 1, i64 %n, i64 1, i64 1, ptr null, i64 0, i64 1)
  br label %test
test:
  %more = call i1 @vcc_region_more(i32 %region)
  br i1 %more, label %iteration, label %end
iteration:
  %i = call i64 @vcc_region_index(i32 %region, i32 0)
  %cell = getelementptr float, ptr %x, i64 %i
  store float 1.0, ptr %cell
  br label %test
end:
  ret void
}

declare i32 @vcc_region_open(i32, i32, i64, i64, i64, ptr, i64, i64)
declare i1 @vcc_region_more(i32)
declare i64 @vcc_region_index(i32, i32)
