#include "edf/machine.hpp"

#include <vcc/error.hpp>

#include "support/text.hpp"

namespace vcc::edf {
namespace {

using enum Feature;

constexpr Features any_cpu{FloatLanes, DoubleLanes, LongLanes, LaneMoves};
constexpr Features sse = any_cpu.plus({StreamingStores, DotPairs});
constexpr Features avx2 = sse.plus({FusedMultiplyAdd, Gather, MaskedWords, Permute, WorthTuning});
constexpr Features avx512 = avx2.plus({MaskedBytes, MaskRegisters, PermutePairs, Scale, InverseRoot, PrefetchPays});

constexpr Features neon = any_cpu.plus({FusedMultiplyAdd, WorthTuning});

// HVX has 32 registers, but a widened value takes two or four of them.
constexpr Machine hexagon(const char* level, Features features = {FloatLanes}) {
  return {level, "hexagon", Architecture::Hexagon, features.plus({DotSameBytes, DotMixedBytes}), 128, 16};
}

constexpr Machine machines[] = {
    {"x86-64-v2", "native", Architecture::X86, sse, 16, 16},
    {"x86-64-v3", "native", Architecture::X86, avx2, 32, 16},
    {"x86-64-v4", "native", Architecture::X86, avx512, 64, 32},
    {"x86-64-v4-vnni", "native", Architecture::X86, avx512.plus({DotMixedBytes}), 64, 32, 0, {}, "x86-64-v4"},
    {"aarch64", "native", Architecture::AArch64, neon, 16, 32},
    {"aarch64-dot", "native", Architecture::AArch64, neon.plus({DotSameBytes}), 16, 32, 0, {}, "aarch64"},
    hexagon("hexagon-v67", {}),
    hexagon("hexagon-v68"),
    hexagon("hexagon-v69"),
    hexagon("hexagon-v71"),
    hexagon("hexagon-v73"),
    hexagon("hexagon-v75"),
    hexagon("hexagon-v79"),
    hexagon("hexagon-v81"),
    {"sm_75", "cuda", Architecture::Nvptx, {FusedMultiplyAdd, Warps}, 0, 0, 512, {8, 4, 2}},
    {"spirv-1.2", "opencl", Architecture::Spirv, {FusedMultiplyAdd}, 0, 0, 256, {4}},
};

}  // namespace

const Machine& machine_named(std::string_view level) {
  for (const Machine& machine : machines)
    if (machine.level == level) return machine;
  throw Error(cat("this vcc does not generate code for ", level));
}

const Machine* extension_of(std::string_view level) {
  for (const Machine& machine : machines)
    if (machine.extends != nullptr && machine.extends == level) return &machine;
  return nullptr;
}

std::vector<const char*> levels_of(Architecture architecture) {
  std::vector<const char*> levels;
  for (const Machine& machine : machines)
    if (machine.architecture == architecture && machine.extends == nullptr) levels.push_back(machine.level);
  return levels;
}

Architecture architecture_named(std::string_view name) {
  if (name == "x86_64") return Architecture::X86;
  if (name == "aarch64") return Architecture::AArch64;
  throw Error(cat("this vcc does not generate code for ", name));
}

}  // namespace vcc::edf
