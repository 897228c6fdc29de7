// Every instruction set that an image may be for, and what its hardware can do. The compiler plans by this table, and
// the drivers name their levels from it.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace vcc::edf {

inline constexpr std::uint64_t cache_line = 64;

enum class Architecture { X86, AArch64, Hexagon, Nvptx, Spirv };

enum class Feature {
  FusedMultiplyAdd,
  Scale,        // x * 2^n in one instruction
  InverseRoot,  // an estimate that is good to 14 bits, and the same on every processor
  FloatLanes,
  DoubleLanes,
  LongLanes,  // of 64-bit integers
  LaneMoves,  // moving values out of a vector and back is cheap enough to consider
  Gather,
  MaskedWords,  // loads and stores of 4 or 8 bytes in each lane, under a mask
  MaskedBytes,  // and of 1 or 2
  MaskRegisters,
  Permute,        // picks 4-byte cells from one vector, by the indices in another
  PermutePairs,   // and from two
  DotPairs,       // adds the products of the two signed 16-bit halves of each lane
  DotSameBytes,   // of its four bytes, where both operands are signed or both unsigned
  DotMixedBytes,  // and where one is each
  StreamingStores,
  PrefetchPays,  // for consecutive inputs. On Zen 3, it took a quarter off the speed of a triad.
  Warps,         // of 32 threads, with shuffles and barriers of their own
  WorthTuning    // common enough to be worth the time to compile more variants
};

class Features {
 public:
  constexpr Features(std::initializer_list<Feature> features = {}) {
    for (const Feature feature : features) bits_ |= bit(feature);
  }
  constexpr Features plus(std::initializer_list<Feature> more) const {
    Features all(more);
    all.bits_ |= bits_;
    return all;
  }
  constexpr bool contains(Feature feature) const { return (bits_ & bit(feature)) != 0; }

 private:
  static constexpr unsigned bit(Feature feature) { return 1U << static_cast<unsigned>(feature); }

  unsigned bits_ = 0;
};

struct Machine {
  const char* level;
  const char* target;
  Architecture architecture;
  Features features;
  unsigned vector_bytes = 0;
  unsigned vector_registers = 0;
  unsigned largest_team = 0;             // of a GPU, in threads
  std::array<unsigned, 3> tile_cells{};  // a GPU's register tiles that are worth compiling, largest first; then zeros
  const char* extends = nullptr;         // the level that this one adds dot products to, for the kernels that use them

  bool has(Feature feature) const { return features.contains(feature); }
  bool is_gpu() const { return largest_team != 0; }
  bool can_mask(unsigned element_bytes) const {
    return has(element_bytes >= 4 ? Feature::MaskedWords : Feature::MaskedBytes);
  }
};

// Throws vcc::Error for an unknown level.
const Machine& machine_named(std::string_view level);

// Null if the level has no extension.
const Machine* extension_of(std::string_view level);

// Lowest first, without the extensions. The pointers last as long as the process.
std::vector<const char*> levels_of(Architecture architecture);

// Of a host's processor, from "x86_64" or "aarch64".
Architecture architecture_named(std::string_view name);

}  // namespace vcc::edf
