; RUN: vcc-opt %s -p specialise,plan,emit --last --schedule 'lanes lanes=8 converge' | FileCheck %s
; RUN: vcc-opt %s -p specialise,plan,emit --last --schedule 'lanes lanes=8' | FileCheck %s --check-prefix APART
; RUN: not vcc-opt %s -p specialise,plan --level hexagon-v68 --schedule 'lanes lanes=32 converge' 2>&1 | FileCheck %s --check-prefix HVX

; Lanes that take turns read one item for all. Without the setting, they gather.
; CHECK: @llvm.cttz
; CHECK: %item{{[.a-z0-9]*}} = load i32
; APART: %item{{[.a-z0-9]*}} = call <8 x i32> @"vcc.gather
; HVX: hexagon-v68 cannot choose among its lanes
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  %x = load ptr, ptr %arguments
  %n.slot = getelementptr i64, ptr %arguments, i64 1
  %n = load i64, ptr %n.slot
  call void (ptr, ptr, ptr, i64, i64, i64, ...) @vcc.region(ptr @body, ptr null, ptr null, i64 1, i64 1, i64 %n, ptr %x)
  ret void
}

define internal void @body(i64 %i0, i64 %i, i64 %j, ptr %partial, ptr %x) #0 {
start:
  %own.cell = getelementptr i32, ptr %x, i64 %j
  %own = load i32, ptr %own.cell
  %home = lshr i32 %own, 8
  %first.cell = getelementptr i32, ptr %x, i32 %home
  %first = load i32, ptr %first.cell
  br label %loop
loop:
  %k = phi i32 [%first, %start], [%next, %loop]
  %sum = phi i64 [0, %start], [%added, %loop]
  %item.cell = getelementptr i32, ptr %x, i32 %k
  %item = load i32, ptr %item.cell
  %wide = sext i32 %item to i64
  %apart = sub i64 %wide, %j
  %square = mul i64 %apart, %apart
  %added = add i64 %sum, %square
  %next = add nsw i32 %k, 1
  %more = icmp sgt i32 %item, 0
  br i1 %more, label %loop, label %end
end:
  %narrow = trunc i64 %added to i32
  store i32 %narrow, ptr %own.cell
  ret void
}

declare void @vcc.region(ptr, ptr, ptr, i64, i64, i64, ...)
attributes #0 = { "vcc.kind"="0" "vcc.rank"="1" "vcc.size"="0" "vcc.alignment"="1" }
