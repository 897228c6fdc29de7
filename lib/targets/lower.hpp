// From the portable form to one variant: an entry function and its tasks, with nothing left that is vcc's own.
#pragma once

#include "edf/artifact.hpp"
#include "passes/lanes/mapping.hpp"

namespace vcc::targets {

// Names the entry `variant.symbol`, and fills in `variant.loops`.
void lower(llvm::Module& module, const lanes::MappingOptions& options, passes::Optimizer& optimizer,
           edf::Variant& variant);

}  // namespace vcc::targets
