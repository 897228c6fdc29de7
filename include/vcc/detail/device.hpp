// What the library's algorithms ask of vcc's compiler (lib/compiler/portable/directives.hpp). None of these functions
// exists. It includes no standard header, since openmp.hpp brings it in before a file's first line.
#pragma once

#include <vcc/detail/region.hpp>

namespace vcc::detail {

struct KernelHost;

extern "C" {
bool vcc_is_in_region() noexcept;
bool vcc_has_many_threads() noexcept;
KernelHost* vcc_kernel_host() noexcept;
}

constexpr Index least(Index a, Index b) { return a < b ? a : b; }
constexpr Index most(Index a, Index b) { return a > b ? a : b; }
constexpr Index divide_up(Index amount, Index divisor) { return (amount + divisor - 1) / divisor; }

}  // namespace vcc::detail
