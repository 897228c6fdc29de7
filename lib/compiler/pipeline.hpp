// The order of the passes, from a parsed file to the IR that a target generates code from.
#pragma once

#include <span>

#include "compiler/compilation.hpp"

namespace vcc::compiler {

enum class Stage {
  File,        // for each parsed file, before it is linked with others
  Flatten,     // for each kernel, until it is one function. This throws Refused if a device cannot run it.
  Outline,     // until the portable IR, which the artifact keeps
  Specialise,  // for each set of preconditions that a variant has
  Plan,        // for each variant, until its regions have schedules
  Emit,        // until nothing of vcc's own is left
  Finish       // for all the variants of a level, in one module
};

std::string_view name_of(Stage stage);

struct Pass {
  std::string_view name;
  Stage stage;
  bool (*applies)(const Compilation&);
  std::function<void(Compilation&)> run;
};

// Every pass of every target, in order.
std::span<const Pass> pipeline();

// Runs one pass, verifies the IR, and shows it to the observer.
void run_pass(const Pass& pass, Compilation& compilation);

// The same for those of a stage that apply.
void run_stage(Stage stage, Compilation& compilation);

}  // namespace vcc::compiler
