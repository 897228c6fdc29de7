// A small program with two kernels, in the state that `vcc build` and the host compiler leave it.
#pragma once

#include <string>

#include "harness/project.hpp"

namespace vcc::test {

// main.cpp launches demo::math::scale twice and demo::count once. scale calls helper.cpp, which reads factor.hpp.
void write_demo(const Project& project);

inline constexpr const char* demo_output = "9 18 27 of 3\n";

// Runs `app`, and fails unless every kernel runs as compiled code.
inline constexpr const char* run_compiled = "VCC_FALLBACK=error ./app";

// Holds the demo's sources, `vcc-out` and `app`. They are built once, and copied.
class BuiltDemo : public Project {
 public:
  BuiltDemo();
};

}  // namespace vcc::test
