// Words for contexts of several chips. docs/chips.md says what they mean.
#pragma once

#include <vcc/axis.hpp>

#include <string_view>
#include <type_traits>

namespace vcc {

// `Context ctx{Chips{4}}` takes a driver's chips in turn, from the named or the default device on. Chips of `native`
// share out its cores.
struct Chips {
  int count;
  std::string_view device = {};
};

template <AnyAxis A>
struct Even {};

// In place of a Chip mapping: axis A in equal runs, one for each chip that the context has. The last may be shorter.
template <auto A>
using even = Even<std::remove_cv_t<decltype(A)>>;

// How all_reduce combines the chips' copies.
enum class Reduce { Sum, Max, Min };

}  // namespace vcc
