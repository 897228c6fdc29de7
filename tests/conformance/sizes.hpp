// Sizes on both sides of every vector width, and large enough to be shared among threads.
#pragma once

#include <vcc/vcc.hpp>

inline constexpr vcc::Index awkward_sizes[] = {0, 1, 3, 15, 16, 17, 63, 64, 65, 257, 4099, 300'007};
