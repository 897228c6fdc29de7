// From the benchmark's untyped arguments to a function's. Every span has the size `n`.
#pragma once

#include <span>

#include "../peers/peer.hpp"

namespace existing {

template <class T>
T argument(const Sizes& sizes, void* memory) {
  if constexpr (requires { typename T::element_type; }) {
    return {static_cast<T::pointer>(memory), static_cast<std::size_t>(sizes.n)};
  } else {
    return peer::unpack<T>(memory);
  }
}

template <class... Parameters>
void call(void (*function)(Parameters...), const Sizes& sizes, void* const* arguments) {
  [&]<std::size_t... Places>(std::index_sequence<Places...>) {
    function(argument<Parameters>(sizes, arguments[Places])...);
  }(std::index_sequence_for<Parameters...>{});
}

}  // namespace existing
