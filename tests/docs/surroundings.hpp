// What the fragments of code in the manual take for granted.
#pragma once

#include <vcc/vcc.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace surroundings {

using vcc::Index, vcc::View, vcc::m;

inline constexpr vcc::Axis<"Row"> Row;
inline constexpr vcc::Axis<"Col"> Col;
inline constexpr vcc::Axis<"N"> N;
inline constexpr vcc::Axis<"I"> I;
inline constexpr vcc::Axis<"J"> J;
inline constexpr vcc::Axis<"K"> K;

struct Host;

inline vcc::Context ctx{"cpu"};
inline vcc::HostTensor<float, m<Row, Col>> host;
inline std::vector<std::uint8_t> pixels;
inline std::vector<float> values;
inline Index height, width, pitch;

[[device]] inline void brighten(View<std::uint8_t, m<Row, Col>>) {}
inline void serve(vcc::Context&, Index) {}

}  // namespace surroundings
