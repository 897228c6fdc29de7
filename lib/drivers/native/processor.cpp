#include "drivers/native/processor.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <array>

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include "edf/machine.hpp"
#include "support/hash.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::native {
namespace {

#if defined(__x86_64__)

constexpr edf::Architecture this_architecture = edf::Architecture::X86;

// The builtin counts AVX and AVX-512 only if XGETBV says that the operating system saves their registers.
int missing_levels() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return 0;
  if (__builtin_cpu_supports("x86-64-v3")) return 1;
  return __builtin_cpu_supports("x86-64-v2") ? 2 : 3;
}

bool has_dot_products() { return __builtin_cpu_supports("avx512vnni"); }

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

#elif defined(__aarch64__)

constexpr edf::Architecture this_architecture = edf::Architecture::AArch64;
int missing_levels() { return 0; }
bool has_dot_products() { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
std::string feature_words() { return cat(getauxval(AT_HWCAP), ' ', getauxval(AT_HWCAP2)); }

#else
#error "vcc's native driver supports x86-64 and AArch64"
#endif

}  // namespace

std::vector<const char*> supported_levels() {
  std::vector<const char*> all_levels = edf::levels_of(this_architecture);
  std::ranges::reverse(all_levels);
  auto best = all_levels.begin() + missing_levels();
  if (const auto cap = environment("VCC_CPU_LEVEL")) {
    const auto named = std::ranges::find(all_levels, *cap);
    if (named == all_levels.end())
      throw Error(cat("VCC_CPU_LEVEL is '", *cap, "', which is not one of: ", join(all_levels, ", ")));
    return {std::max(best, named), all_levels.end()};
  }
  if (best == all_levels.begin() && has_dot_products()) best = all_levels.insert(best, edf::extension_of(*best)->level);
  return {best, all_levels.end()};
}

std::string processor_features() { return hash_text(feature_words()); }

}  // namespace vcc::native
