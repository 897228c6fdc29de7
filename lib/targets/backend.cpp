#include "targets/backend.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <vcc/error.hpp>

#include "targets/hexagon/backend.hpp"
#include "targets/native/machine.hpp"

namespace vcc::targets {

std::unique_ptr<Backend> backend_for(const std::string& level) {
  return level.starts_with("hexagon") ? hexagon::backend(level) : native::backend(native::level_named(level));
}

std::unique_ptr<llvm::TargetMachine> create_machine(const std::string& triple, const std::string& cpu,
                                                    const std::string& features) {
  [[maybe_unused]] static const bool initialised = [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllDisassemblers();
    return true;
  }();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), problem);
  if (target == nullptr) throw Error(problem);
  // Only operations that carry the `contract` flag may fuse. The math library's exact steps do not.
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(llvm::Triple(triple), cpu, features, options, llvm::Reloc::PIC_));
}

}  // namespace vcc::targets
