; RUN: not vcc-opt %s -p check-body 2>&1 | FileCheck %s

; CHECK: error: {{.*}}'elsewhere'
define void @vcc.kernel(ptr %host, ptr %arguments, ptr %results) {
  call void @elsewhere()
  ret void
}

declare void @elsewhere()
