// What the GPU lowering needs to know of a body's loads and stores.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "compiler/ir/analyses.hpp"

namespace vcc::compiler {

// How many bytes an address moves when `index` grows by one, if that is a constant.
std::optional<std::int64_t> stride_along(Analyses& analyses, llvm::Value* address, llvm::Argument& index);

// The loads and stores of `body` that touch the next cell at the next value of its last index.
unsigned count_consecutive(llvm::Function& body);

}  // namespace vcc::compiler
