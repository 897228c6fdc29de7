#include "compiler/ir/device_constants.hpp"

#include <llvm/IR/Module.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

// Its name would not outlast `isolate`.
constexpr StringLiteral device_constant_tag = "vcc.constant";

GlobalVariable* find_device_constant(Module& module, StringRef name) {
  for (GlobalVariable& global : module.globals())
    if (global.getAttribute(device_constant_tag).getValueAsString() == name) return &global;
  return nullptr;
}

}  // namespace

Value* DeviceConstant::emit(Builder& builder) const {
  Module& module = *builder.GetInsertBlock()->getModule();
  GlobalVariable* global = find_device_constant(module, name);
  if (global == nullptr) {
    global = new GlobalVariable(module, builder.getInt64Ty(), true, GlobalValue::PrivateLinkage,
                                builder.getInt64(portable_value));
    global->setExternallyInitialized(true);
    global->addAttribute(device_constant_tag, name);
  }
  return builder.CreateLoad(builder.getInt64Ty(), global);
}

void DeviceConstant::settle(Module& module, std::uint64_t value) const {
  GlobalVariable* global = find_device_constant(module, name);
  if (global == nullptr) return;
  global->setInitializer(ConstantInt::get(global->getValueType(), value));
  global->setExternallyInitialized(false);
}

}  // namespace vcc::compiler
