// Tells the code what the runtime checks about a launch's arguments.
#pragma once

#include <span>

#include "edf/artifact.hpp"
#include "edf/signature.hpp"

namespace llvm {
class Function;
}

namespace vcc::passes {

class Optimizer;

// True of every launch: an extent is not negative, and an axis has one size, so its first slot stands for the others.
void unify_axes(llvm::Function& entry, const edf::Signature& signature);

// The constant strides that a tensor has unless it was cut across its rows, or borrowed with a pitch.
std::vector<edf::Pin> dense_pins(const edf::Signature& signature);

// Replaces the loads of these slots with their values.
void pin_arguments(llvm::Function& entry, std::span<const edf::Pin> pins);

// Simplifies the control code and then each region, passing down captures that became constant or equal.
void simplify_kernel(llvm::Function& entry, Optimizer& optimizer);

}  // namespace vcc::passes
