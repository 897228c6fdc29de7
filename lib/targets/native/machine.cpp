#include "targets/native/machine.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <vcc/error.hpp>

#include <set>

#include "edf/control_abi.hpp"
#include "support/text.hpp"
#include "targets/native/finish.hpp"
#include "targets/object.hpp"
#include "targets/targets.hpp"

namespace vcc::targets {
namespace native {
namespace {

const Level all_levels[] = {
    {"x86-64-v2", "x86_64", "x86-64-v2", "", {16, 16, 0, false, true, false}, false, false},
    {"x86-64-v3", "x86_64", "x86-64-v3", "", {32, 16, 4, true, true, true}, false, true},
    {"x86-64-v4", "x86_64", "x86-64-v4", "-prefer-256-bit", {64, 32, 1, true, true, true}, true, true},
    {"aarch64", "aarch64", "generic", "+neon,-outline-atomics", {16, 32, 0, false, false, true}, false, true},
};

// Gives every function of the module the level's instructions.
void aim_at(llvm::Module& module, const Level& level, const llvm::TargetMachine& machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  const std::string bits = std::to_string(8 * level.hardware.vector_bytes);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("target-cpu", level.cpu);
    function.addFnAttr("target-features", level.features);
    function.addFnAttr("prefer-vector-width", bits);
    function.addFnAttr("min-legal-vector-width", bits);
    // A large frame must meet the guard page of a small stack, not step over it.
    function.addFnAttr("probe-stack", "inline-asm");
    // For debuggers and profilers to walk through.
    function.setUWTableKind(llvm::UWTableKind::Async);
  }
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

class NativeBackend final : public Backend {
 public:
  explicit NativeBackend(Level level)
      : level_(std::move(level)),
        machine_(create_machine(cat(level_.architecture, "-unknown-linux-gnu"), level_.cpu, level_.features)) {}

  Traits traits() const override {
    return {"native", level_.name, level_.hardware, level_.has_masks, level_.has_alternatives};
  }

  llvm::TargetMachine& machine() override { return *machine_; }

  void finish(llvm::Module& module) override {
    aim_at(module, level_, *machine_);
    native::finish(module, level_, *machine_);
  }

  std::string emit(llvm::Module& module) override {
    const std::string object = emit_object(module, *machine_);
    check_imports(object);
    return link_shared_object({object}, {});
  }

 private:
  Level level_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace

const Level& level_named(const std::string& name) {
  for (const Level& level : all_levels)
    if (level.name == name) return level;
  throw Error("this vcc does not generate code for " + name);
}

Level tuned_for_host(const Level& level) {
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  if ((host.lookup("avx512vl") && !level.has_masks) || (host.lookup("avx2") && !level.hardware.has_fma)) return level;
  std::set<std::string> features;
  for (const auto& [name, present] : host) features.insert((present ? "+" : "-") + name.str());
  Level tuned = level;
  if (const llvm::StringRef cpu = llvm::sys::getHostCPUName(); cpu != "generic") tuned.cpu = cpu;
  tuned.features = join(features, ",") + (level.features.empty() ? "" : ',' + level.features);
  return tuned;
}

std::unique_ptr<Backend> backend(const Level& level) { return std::make_unique<NativeBackend>(level); }

}  // namespace native

std::vector<std::string> native_levels(const std::string& architecture) {
  std::vector<std::string> names;
  for (const native::Level& level : native::all_levels)
    if (level.architecture == architecture) names.emplace_back(level.name);
  return names;
}

}  // namespace vcc::targets
