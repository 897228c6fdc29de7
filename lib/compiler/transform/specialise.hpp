// Tells the code what the runtime checks about a launch's arguments.
#pragma once

#include <span>

#include "edf/artifact.hpp"
#include "edf/signature.hpp"

namespace llvm {
class Function;
}

namespace vcc::compiler {

class Optimizer;

// The constant strides that a tensor has unless it was cut across its rows, or borrowed with a pitch.
std::vector<edf::Guard> dense_guards(const edf::Signature& signature);

// Replaces the loads of these slots with their values.
void assume_guards(llvm::Function& entry, std::span<const edf::Guard> guards);

// Simplifies the control code and then each region, passing down captures that became constant or equal.
void simplify_kernel(llvm::Function& entry, Optimizer& optimizer);

}  // namespace vcc::compiler
