#include "targets/native/machine.hpp"

#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <vcc/error.hpp>

#include <set>

#include "support/text.hpp"
#include "targets/native/target.hpp"

namespace vcc::targets::native {
namespace {

const Level all_levels[] = {
    {"x86-64-v2", "x86_64", "x86-64-v2", "", {16, 16, 0, false, true}, false, false, false},
    {"x86-64-v3", "x86_64", "x86-64-v3", "", {32, 16, 4, true, true}, true, false, true},
    {"x86-64-v4", "x86_64", "x86-64-v4", "-prefer-256-bit", {64, 32, 1, true, true}, true, true, true},
    {"aarch64", "aarch64", "generic", "+neon,-outline-atomics", {16, 32, 0, false, false}, true, false, true},
};

}  // namespace

std::vector<std::string> levels(const std::string& architecture) {
  std::vector<std::string> names;
  for (const Level& level : all_levels)
    if (level.architecture == architecture) names.emplace_back(level.name);
  return names;
}

const Level& level_named(const std::string& name) {
  for (const Level& level : all_levels)
    if (level.name == name) return level;
  throw Error("this vcc does not generate code for " + name);
}

Level tuned_for_host(const Level& level) {
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  if ((host.lookup("avx512vl") && !level.has_masks) || (host.lookup("avx2") && !level.has_fma)) return level;
  std::set<std::string> features;
  for (const auto& [name, present] : host) features.insert((present ? "+" : "-") + name.str());
  Level tuned = level;
  if (const llvm::StringRef cpu = llvm::sys::getHostCPUName(); cpu != "generic") tuned.cpu = cpu;
  tuned.features = join(features, ",") + ',' + level.features;
  return tuned;
}

std::unique_ptr<llvm::TargetMachine> create_machine(const Level& level) {
  [[maybe_unused]] static const bool initialised = [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllDisassemblers();
    return true;
  }();
  const llvm::Triple triple(level.architecture, "unknown", "linux", "gnu");
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) throw Error(problem);
  // Only operations that carry the `contract` flag may fuse. The math library's exact steps do not.
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, level.cpu, level.features, options, llvm::Reloc::PIC_));
}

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

}  // namespace vcc::targets::native
