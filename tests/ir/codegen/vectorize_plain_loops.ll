; RUN: vcc-opt %s -p aim,vectorize-plain-loops --last | FileCheck %s

; CHECK: store <8 x i32>
define void @f(ptr %x, i64 %n) {
start:
  br label %loop
loop:
  %k = phi i64 [0, %start], [%next, %loop]
  %cell = getelementptr inbounds i32, ptr %x, i64 %k
  store i32 5, ptr %cell
  %next = add nuw nsw i64 %k, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}
