// What the library asks about the device. The compiler supplies these when it links a kernel, so one bitcode file
// serves every target and the untaken side of each test folds away.
#pragma once

extern "C" {

// Whether __builtin_fma is one instruction.
[[gnu::const]] bool vcc_math_has_fma();

// Whether the two functions below exist.
[[gnu::const]] bool vcc_math_has_scale();

// x * 2^n for an integral n, rounded once, with overflow, underflow and NaN (AVX-512's vscalef).
[[gnu::const]] float vcc_math_scale_f32(float x, float n);
[[gnu::const]] double vcc_math_scale_f64(double x, double n);
}
