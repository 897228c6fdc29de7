// A place in a context's arena: `host.to_hbm(ctx, vcc::Address{4096})`.
#pragma once

#include <concepts>
#include <cstdint>

namespace vcc {

// An offset in bytes.
struct Address {
  std::uint64_t offset = 0;

  Address() = default;
  constexpr Address(std::integral auto bytes) : offset(static_cast<std::uint64_t>(bytes)) {}
  constexpr operator std::uint64_t() const { return offset; }
};

}  // namespace vcc
