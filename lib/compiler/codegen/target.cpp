#include "compiler/codegen/target.hpp"

#include "compiler/codegen/disassemble.hpp"

namespace vcc::compiler {

void Target::aim(llvm::Module& module) const {
  module.setTargetTriple(generator_->getTargetTriple());
  module.setDataLayout(generator_->createDataLayout());
}

std::string Target::disassemble(const std::string& code) const { return disassemble_object(code, *generator_); }

}  // namespace vcc::compiler
