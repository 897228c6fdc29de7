// What the loop nests share. They are written as users first write them, and that spelling is what is measured: they
// are not reworded to suit the compiler. A name that ends in _lit keeps the textbook's order of loops.
#pragma once

#include <vcc/vcc.hpp>

namespace nests {

using vcc::Index;
using vcc::m;
using vcc::parallel_for;
using vcc::reduce_sum;
using vcc::View;

// A parameter's axes are among these four, whose sizes cases.cpp gives.
inline constexpr vcc::Axis<"N"> N;
inline constexpr vcc::Axis<"I"> I;
inline constexpr vcc::Axis<"J"> J;
inline constexpr vcc::Axis<"K"> K;

// For a scratch image that has a margin.
inline constexpr vcc::Axis<"PaddedY"> PaddedY;
inline constexpr vcc::Axis<"PaddedX"> PaddedX;

template <auto... Axes>
using In = View<const double, m<Axes...>>;
template <auto... Axes>
using Out = View<double, m<Axes...>>;
template <auto... Axes>
using FloatIn = View<const float, m<Axes...>>;
template <auto... Axes>
using FloatOut = View<float, m<Axes...>>;

}  // namespace nests
