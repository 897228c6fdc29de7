// Which generator a seed goes to, and the file around the kernels.
#include <algorithm>

#include "nests.hpp"

namespace random_kernels {
namespace {

constexpr const char* prelude = R"(#include <vcc/vcc.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <utility>

namespace generated {

using vcc::m, vcc::View;
using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

inline constexpr vcc::Axis<"I"> I;
inline constexpr vcc::Axis<"J"> J;
inline constexpr vcc::Axis<"K"> K;
inline constexpr vcc::Axis<"B"> B;
inline constexpr vcc::Axis<"C", 3> C;

struct Record {
  u8 tag;
  f32 weight;
  i16 parts[3];
  i64 total;
};

template <class T>
struct Range {
  T low, high;
};

inline i64 mirrored(i64 i, i64 n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }

template <class... Ts>
u64 mix(Ts... values) {
  u64 hash = 0;
  ((hash = hash * 33 + u64(i64(values))), ...);
  return hash ^ hash >> 32;
}

}  // namespace generated
)";

}  // namespace

std::optional<Family> family_of(std::uint64_t seed) {
  constexpr int first_nest = static_cast<int>(Family::Products);
  if (seed >= first_narrow_seed) return std::nullopt;
  if (seed >= first_nest_seed) return static_cast<Family>(first_nest + seed % (family_names.size() - first_nest));
  Random random(~seed);
  if (!random.chance(40)) return std::nullopt;
  return static_cast<Family>(random.between(0, first_nest - 1));
}

Kernel generate(std::uint64_t seed) {
  if (const auto family = family_of(seed))
    return seed >= first_nest_seed ? NestGenerator(seed).nest_of(*family) : FamilyGenerator(seed).kernel_of(*family);
  if (seed >= first_csmith_seed) return generate_with_csmith(seed);
  return seed >= first_narrow_seed ? generate_narrow(seed) : Generator(seed).kernel();
}

std::string source_file(const std::vector<Kernel>& kernels) {
  std::string text = prelude;
  for (const SmallStruct& kind : small_structs()) {
    text += fill("namespace generated { struct $ {", {kind.name});
    for (const auto& [member, type] : kind.members) text += fill(" $ $;", {type, member});
    text += " }; }\n";
  }
  if (std::ranges::any_of(kernels, [](const Kernel& kernel) { return kernel.seed >= first_csmith_seed; }))
    text += "#include <cfloat>\n#include <csmith/random_inc.h>\n#pragma GCC diagnostic ignored \"-Wnarrowing\"\n";
  for (const Kernel& kernel : kernels) text += '\n' + kernel.source;
  return text;
}

}  // namespace random_kernels
