#include "drivers/native/processor.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>

#if defined(__x86_64__)
#include <cpuid.h>
#include <xmmintrin.h>
#else
#include <sys/auxv.h>
#endif

#include "support/hash.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::native {
namespace {

#if defined(__x86_64__)

constexpr std::array all_levels{"x86-64-v4", "x86-64-v3", "x86-64-v2"};

// The builtin counts AVX and AVX-512 only if XGETBV says that the operating system saves their registers.
std::size_t missing_levels() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return 0;
  if (__builtin_cpu_supports("x86-64-v3")) return 1;
  return __builtin_cpu_supports("x86-64-v2") ? 2 : 3;
}

// The words of CPUID that list instructions, and the registers that the operating system saves.
std::string feature_words() {
  const auto leaf = [](unsigned number, unsigned part) {
    std::array<unsigned, 4> words{};
    __get_cpuid_count(number, part, words.data(), &words[1], &words[2], &words[3]);
    return words;
  };
  const auto basic = leaf(1, 0), modern = leaf(7, 0), newer = leaf(7, 1), amd = leaf(0x80000001, 0);
  unsigned saved = 0;
  if ((basic[2] & bit_OSXSAVE) != 0) asm("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  return cat(basic[2], ' ', basic[3], ' ', modern[1], ' ', modern[2], ' ', modern[3], ' ', newer[0], ' ', newer[3], ' ',
             amd[2], ' ', saved);
}

constexpr std::uint64_t default_control = 0x1f80;
constexpr std::uint64_t status_bits = 0x3f;
std::uint64_t read_control() { return _mm_getcsr(); }
void write_control(std::uint64_t value) { _mm_setcsr(static_cast<unsigned>(value)); }

#elif defined(__aarch64__)

constexpr std::array all_levels{"aarch64"};
std::size_t missing_levels() { return 0; }
std::string feature_words() { return cat(getauxval(AT_HWCAP), ' ', getauxval(AT_HWCAP2)); }

constexpr std::uint64_t default_control = 0;
constexpr std::uint64_t status_bits = 0;
std::uint64_t read_control() {
  std::uint64_t value = 0;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return value;
}
void write_control(std::uint64_t value) { asm volatile("msr fpcr, %0" : : "r"(value)); }

#else
#error "vcc's native driver supports x86-64 and AArch64"
#endif

constexpr unsigned most_threads = 1024;

bool is_default(std::uint64_t control) { return (control & ~status_bits) == default_control; }

}  // namespace

std::vector<const char*> supported_levels() {
  const auto* best = all_levels.begin() + missing_levels();
  if (const auto cap = environment("VCC_CPU_LEVEL")) {
    const auto* named = std::ranges::find(all_levels, *cap);
    if (named == all_levels.end())
      throw Error(cat("VCC_CPU_LEVEL is '", *cap, "', which is not one of: ", join(all_levels, ", ")));
    best = std::max(best, named);
  }
  return {best, all_levels.end()};
}

std::string processor_features() { return hash_text(feature_words()); }

unsigned thread_count() {
  const auto text = environment("VCC_THREADS");
  if (!text) return std::min(usable_cores(), most_threads);
  unsigned count = 0;
  const auto [end, code] = std::from_chars(text->data(), text->data() + text->size(), count);
  if (code != std::errc() || *end != '\0' || count < 1 || count > most_threads)
    throw Error(cat("VCC_THREADS is '", *text, "', which is not a whole number from 1 to ", most_threads));
  return count;
}

IeeeArithmetic::IeeeArithmetic() : saved_(read_control()) {
  if (!is_default(saved_)) write_control(default_control);
}

IeeeArithmetic::~IeeeArithmetic() {
  if (!is_default(saved_)) write_control(saved_);
}

void spin_pause() {
#if defined(__x86_64__)
  _mm_pause();
#else
  asm volatile("yield");
#endif
}

}  // namespace vcc::native
