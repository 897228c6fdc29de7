// For tests that watch the double of libcuda.
#pragma once

#include <algorithm>
#include <functional>

#include "drivers/gpu/cuda_double.hpp"
#include "harness/checks.hpp"
#include "harness/environment.hpp"
#include "support/contain.hpp"
#include "support/text.hpp"

namespace vcc::test {

// CUDA starts once in a process, and some errors last. Gives what `work` returns or throws, and any rule that it broke.
inline std::string in_new_process(const std::function<std::string()>& work) {
  const Setting fallback("VCC_FALLBACK", "error");
  const Setting device("VCC_DEVICE", "");
  return contained(
      [&] {
        cuda_double().is_watched = true;
        std::string result;
        const std::string error = error_of([&] { result = work(); });
        if (contexts_pushed() != 0) cuda_double().broken_rules.emplace_back("a context was left current");
        return result + error +
               (cuda_double().broken_rules.empty() ? "" : " BROKE " + join(cuda_double().broken_rules, ", "));
      },
      60);
}

inline std::ptrdiff_t calls_of(const std::string& function) {
  return std::ranges::count(cuda_double().calls, function);
}

}  // namespace vcc::test
