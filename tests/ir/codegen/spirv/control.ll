; RUN: vcc-opt %s -p aim,legalise-control --last --level spirv-1.2 | FileCheck %s

; CHECK-NOT: switch
; CHECK: br i1
define ptx_kernel void @f(i32 %x, ptr %y) {
  switch i32 %x, label %end [i32 3, label %then  i32 9, label %then]
then:
  store i32 1, ptr %y
  br label %end
end:
  ret void
}
