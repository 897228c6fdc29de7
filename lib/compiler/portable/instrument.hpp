// `vcc build --check`: makes a kernel run its regions as plain loops, and ask the runtime before each access.
//
//   r = vcc_region_open(n)                        hooks->enter(n)
//   while (vcc_region_more(r))              ->    for (i = 0; i < n; ++i)
//     *vcc_check_cell(&y[i], i, size) = 0           hooks->next()
//                                                   if (i >= size) hooks->bad_index(), fail
//                                                   if (hooks->access(&y[i])) fail
//                                                   y[i] = 0
//                                                 hooks->leave()
//
// This happens before anything is simplified, and a hook is an unknown function, so no check is lost or moved. The
// regions are still outlined first, since that is what decides which variables their iterations share.
#pragma once

#include "compiler/ir/builder.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

// Before flattening, which would otherwise drop the read of a cell whose value makes no difference.
void prepare_checks(llvm::Module& module);

// In place of outline_regions.
void instrument(llvm::Function& entry, const edf::Signature& signature);

}  // namespace vcc::compiler
