// The scalars of the linear algebra, for the kernels and their peers.
#pragma once

namespace nests {

inline constexpr double alpha = 1.5;
inline constexpr double beta = 1.2;

}  // namespace nests
