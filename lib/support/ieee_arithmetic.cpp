#include "support/ieee_arithmetic.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace vcc {
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t default_control = 0x1f80;
constexpr std::uint64_t status_bits = 0x3f;
std::uint64_t read_control() { return _mm_getcsr(); }
void write_control(std::uint64_t value) { _mm_setcsr(static_cast<unsigned>(value)); }
#else
constexpr std::uint64_t default_control = 0;
constexpr std::uint64_t status_bits = 0;
std::uint64_t read_control() {
  std::uint64_t value = 0;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return value;
}
void write_control(std::uint64_t value) { asm volatile("msr fpcr, %0" : : "r"(value)); }
#endif

bool is_default(std::uint64_t control) { return (control & ~status_bits) == default_control; }

}  // namespace

IeeeArithmetic::IeeeArithmetic() : saved_(read_control()) {
  if (!is_default(saved_)) write_control(default_control);
}

IeeeArithmetic::~IeeeArithmetic() {
  if (!is_default(saved_)) write_control(saved_);
}

}  // namespace vcc
