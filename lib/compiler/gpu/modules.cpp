#include "compiler/gpu/modules.hpp"

#include "compiler/ir/bitcode.hpp"
#include "support/text.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

Side side_of(const Function& function) {
  return function.getCallingConv() == CallingConv::PTX_Kernel ? Side::Kernels : Side::Control;
}

}  // namespace

void take_side(Module& whole, std::unique_ptr<Module> variant, Side side) {
  for (const Function& function : *variant)
    if (!function.isDeclaration() && side_of(function) == side)
      whole.getOrInsertFunction(function.getName(), function.getFunctionType());
  link_needed(whole, std::move(variant));
}

void drop_control_code(Module& module) {
  for (Function& function : module)
    if (!function.isDeclaration() && side_of(function) == Side::Control) function.deleteBody();
}

void check_kernels_are_whole(const Module& module) {
  for (const Function& function : module)
    if (function.isDeclaration() && !function.isIntrinsic())
      throw std::runtime_error(cat("its code would need '", function.getName().str(), "', which a GPU does not have"));
}

}  // namespace vcc::compiler::gpu
