#include "compiler/codegen/native.hpp"

#include <llvm/Object/ObjectFile.h>
#include <llvm/TargetParser/Host.h>

#include <set>

#include "compiler/codegen/object.hpp"
#include "edf/control_abi.hpp"
#include "support/text.hpp"

namespace vcc::compiler {
namespace {

// In LLVM's words.
struct Processor {
  std::string triple;
  std::string cpu;
  std::string features;
};

Processor any_processor(const Machine& machine) {
  const bool is_extension = machine.extends != nullptr;
  if (machine.architecture == Architecture::AArch64)
    return {"aarch64-unknown-linux-gnu", "generic", cat("+neon,-outline-atomics", is_extension ? ",+dotprod" : "")};
  return {"x86_64-unknown-linux-gnu", is_extension ? machine.extends : machine.level,
          cat(machine.vector_bytes == 64 ? "-prefer-256-bit" : "", is_extension ? ",+avx512vnni" : "")};
}

Processor this_processor(const Machine& machine) {
  Processor processor = any_processor(machine);
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  const unsigned host_bytes = host.lookup("avx512vl") ? 64 : host.lookup("avx2") ? 32 : 16;
  if (host_bytes > machine.vector_bytes) return processor;
  std::set<std::string> features;
  for (const auto& [name, present] : host) features.insert((present ? "+" : "-") + name.str());
  if (const llvm::StringRef cpu = llvm::sys::getHostCPUName(); cpu != "generic") processor.cpu = cpu;
  processor.features = join(features, ",") + (processor.features.empty() ? "" : ',' + processor.features);
  return processor;
}

void check_imports(llvm::StringRef bytes) {
  const auto file = cantFail(llvm::object::ObjectFile::createObjectFile({bytes, "kernel"}));
  for (const llvm::object::SymbolRef& symbol : file->symbols()) {
    const llvm::StringRef name = cantFail(symbol.getName());
    if ((cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined) != 0 && !name.empty() &&
        name != "_GLOBAL_OFFSET_TABLE_" && !edf::is_importable(name))
      throw std::runtime_error("its code would need '" + name.str() + "', which a device does not have");
  }
}

class NativeTarget final : public Target {
 public:
  NativeTarget(const Machine& machine, const Processor& processor)
      : Target(machine, create_generator(processor.triple, processor.cpu, processor.features)) {}

  void aim(llvm::Module& module) const override {
    Target::aim(module);
    const std::string bits = std::to_string(8 * machine().vector_bytes);
    for (llvm::Function& function : module) {
      if (function.isDeclaration()) continue;
      function.addFnAttr("target-cpu", generator().getTargetCPU());
      function.addFnAttr("target-features", generator().getTargetFeatureString());
      function.addFnAttr("prefer-vector-width", bits);
      function.addFnAttr("min-legal-vector-width", bits);
      // A large frame must meet the guard page of a small stack, not step over it.
      function.addFnAttr("probe-stack", "inline-asm");
      // For debuggers and profilers to walk through.
      function.setUWTableKind(llvm::UWTableKind::Async);
    }
  }

  std::string generate(llvm::Module& module) override {
    const std::string object = emit_object(module, generator());
    check_imports(object);
    // The loader moves the addresses in line tables by their relocations.
    return link_shared_object(
        {object}, module.debug_compile_units().empty() ? std::vector<const char*>() : std::vector{"--emit-relocs"});
  }
};

}  // namespace

std::unique_ptr<Target> native_target(const Machine& machine, bool for_this_processor) {
  return std::make_unique<NativeTarget>(machine, for_this_processor ? this_processor(machine) : any_processor(machine));
}

}  // namespace vcc::compiler
