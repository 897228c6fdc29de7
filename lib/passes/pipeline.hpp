// From a linked kernel to its portable form, which every target starts from: control code, and regions.
#pragma once

#include "edf/signature.hpp"
#include "passes/diagnostic.hpp"
#include "passes/localize_constants.hpp"

namespace llvm {
class Module;
}

namespace vcc::passes {

class SourceMap;

// For each parsed file, before it is linked with others.
void prepare_unit(llvm::Module& module, const std::vector<ConstantGlobal>& constants);

// Throws Refused if the kernel cannot run on a device. Returns warnings. A `checked` one is left with no regions.
std::vector<Diagnostic> make_portable(llvm::Module& module, const edf::Signature& signature, SourceMap& sources,
                                      bool checked);

}  // namespace vcc::passes
