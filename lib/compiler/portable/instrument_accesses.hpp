// The part of instrument.hpp that puts a check before each index and each access to memory.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "edf/signature.hpp"

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace vcc::compiler {

// `entry` has no regions left. Of its locals, the runtime knows only `shared`; the others are just held to their sizes.
void instrument_accesses(llvm::Function& entry, const edf::Signature& signature, llvm::Value& hooks,
                         const llvm::SmallPtrSetImpl<const llvm::Value*>& shared);

}  // namespace vcc::compiler
