// Small programs, written inline.
#pragma once

#include <string>

#include "harness/project.hpp"

namespace vcc::test {

// The first line of `source` is line 1 of main.cpp.
inline void write_program(const Project& project, const std::string& source) {
  project.write("main.cpp", R"(#include <vcc/vcc.hpp>
#include <algorithm>
#include <cstdint>
#include <vector>
using namespace vcc;
inline constexpr Axis<"N"> N;
inline constexpr Axis<"K"> K;
inline constexpr Axis<"Row"> Row;
inline constexpr Axis<"Col"> Col;
#line 0
)" + source);
}

}  // namespace vcc::test
