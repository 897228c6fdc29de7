; RUN: vcc-opt %s -p lower-lane-builtins --level x86-64-v3 | FileCheck %s --check-prefix AVX2
; RUN: vcc-opt %s -p lower-lane-builtins --level x86-64-v4 | FileCheck %s --check-prefix AVX512

; AVX2-LABEL: @gather(
; AVX2: call <8 x i32> @llvm.x86.avx2.gather.d.d.256({{.*}}, ptr %base, {{.*}}, i8 4)
; AVX512-LABEL: @gather(
; AVX512: getelementptr i32, ptr %base, <8 x i32> %indices
; AVX512: call <8 x i32> @llvm.masked.gather
define <8 x i32> @gather(ptr %base, <8 x i32> %indices, <8 x i1> %mask) {
  %cells = call <8 x i32> @vcc.gather(ptr %base, <8 x i32> %indices, i32 4, <8 x i1> %mask)
  ret <8 x i32> %cells
}

; The table fills two registers of AVX2, and one of AVX-512.
; AVX2-LABEL: @permute(
; AVX2-COUNT-2: call <8 x i32> @llvm.x86.avx2.permd(
; AVX2: select <8 x i1>
; AVX512-LABEL: @permute(
; AVX512: call <16 x i32> @llvm.x86.avx512.permvar.si.512(
; AVX512-NOT: select
define <8 x i32> @permute(<16 x i32> %table, <8 x i32> %indices) {
  %cells = call <8 x i32> @vcc.permute(<16 x i32> %table, <8 x i32> %indices)
  ret <8 x i32> %cells
}

; AVX2-LABEL: @compress(
; AVX2: getelementptr i32, ptr @compression_orders
; AVX2: call <8 x i32> @llvm.x86.avx2.permd(
; AVX512-LABEL: @compress(
; AVX512: call <16 x i32> @llvm.x86.avx512.mask.compress
define <8 x i32> @compress(<8 x i32> %values, <8 x i1> %mask) {
  %kept = call <8 x i32> @vcc.compress(<8 x i32> %values, <8 x i1> %mask)
  ret <8 x i32> %kept
}

declare <8 x i32> @vcc.gather(ptr, <8 x i32>, i32, <8 x i1>)
declare <8 x i32> @vcc.permute(<16 x i32>, <8 x i32>)
declare <8 x i32> @vcc.compress(<8 x i32>, <8 x i1>)
