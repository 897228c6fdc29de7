// The `native` target: the instruction sets of the host's own processor, x86-64 or AArch64.
#pragma once

#include <memory>
#include <string>

#include "targets/backend.hpp"

namespace vcc::targets::native {

struct Level {
  const char* name;
  const char* architecture;
  std::string cpu;
  std::string features;
  lanes::Hardware hardware;
  bool has_masks;         // mask registers, and with them AVX-512's other instructions
  bool has_alternatives;  // whether it is common enough to be worth the time to compile more variants
};

// Throws vcc::Error for an unknown one.
const Level& level_named(const std::string& name);

// Unchanged if the processor has a better level, since the user then asked for the lower one.
Level tuned_for_host(const Level& level);

std::unique_ptr<Backend> backend(const Level& level);

}  // namespace vcc::targets::native
