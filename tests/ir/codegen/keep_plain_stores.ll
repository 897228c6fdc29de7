; RUN: vcc-opt %s -p keep-plain-stores --level x86-64-v3 | FileCheck %s --check-prefixes CHECK,AVX2
; RUN: vcc-opt %s -p keep-plain-stores --level x86-64-v4 | FileCheck %s --check-prefixes CHECK,AVX512

; The code generator leaves a volatile store alone. With mask registers, only a store to a local needs that.
; AVX2: store volatile <8 x float> %blend, ptr %x
; AVX512: store <8 x float> %blend, ptr %x
; CHECK: store volatile <8 x float> %local.blend, ptr %local
; CHECK: store <8 x float> %blend, ptr %y
define void @f(ptr %x, ptr %y, <8 x float> %new, <8 x i1> %mask) {
  %local = alloca <8 x float>
  %old = load <8 x float>, ptr %x
  %blend = select <8 x i1> %mask, <8 x float> %new, <8 x float> %old
  store <8 x float> %blend, ptr %x
  %local.old = load <8 x float>, ptr %local
  %local.blend = select <8 x i1> %mask, <8 x float> %new, <8 x float> %local.old
  store <8 x float> %local.blend, ptr %local
  store <8 x float> %blend, ptr %y
  ret void
}
