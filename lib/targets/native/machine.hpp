// The instruction sets of the native target.
#pragma once

#include <memory>
#include <string>

#include "passes/lanes/hardware.hpp"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace vcc::targets::native {

struct Level {
  const char* name;
  const char* architecture;
  std::string cpu;
  std::string features;
  lanes::Hardware hardware;
  bool has_fma;
  bool has_masks;         // mask registers, and with them AVX-512's other instructions
  bool has_alternatives;  // whether it is common enough to be worth the time to compile more variants
};

// Throws vcc::Error for an unknown one.
const Level& level_named(const std::string& name);

// Unchanged if the processor has a better level, since the user then asked for the lower one.
Level tuned_for_host(const Level& level);

std::unique_ptr<llvm::TargetMachine> create_machine(const Level& level);

// Gives every function of the module the level's instructions.
void aim_at(llvm::Module& module, const Level& level, const llvm::TargetMachine& machine);

}  // namespace vcc::targets::native
