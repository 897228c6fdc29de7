// Which globals never change once they are initialised. The IR marks only those whose value is known when it is made,
// and that have no destructor.
#pragma once

#include "compiler/portable/localize_constants.hpp"

namespace clang {
class ASTContext;
class CodeGenerator;
}  // namespace clang

namespace vcc::frontend {

std::vector<compiler::ConstantGlobal> constant_globals(clang::CodeGenerator& generator, clang::ASTContext& context);

}  // namespace vcc::frontend
