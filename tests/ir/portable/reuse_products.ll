; RUN: vcc-opt %s -p reuse-products | FileCheck %s

; One of the two squares is carried over from the test at the end of the trip before.
; CHECK-LABEL: loop:
; CHECK: [[CARRIED:%.*]] = phi float [ %yy.next, %loop ]
; CHECK: %x.next = fsub contract float %xx, [[CARRIED]]
define void @f(float %c) {
start:
  br label %loop
loop:
  %x = phi float [0.0, %start], [%x.next, %loop]
  %y = phi float [0.0, %start], [%y.next, %loop]
  %xx = fmul contract float %x, %x
  %yy = fmul contract float %y, %y
  %x.next = fsub contract float %xx, %yy
  %y.next = fadd contract float %x, %c
  %xx.next = fmul contract float %x.next, %x.next
  %yy.next = fmul contract float %y.next, %y.next
  %norm = fadd contract float %xx.next, %yy.next
  %inside = fcmp olt float %norm, 4.0
  br i1 %inside, label %loop, label %end
end:
  ret void
}
