// One instruction set whose regions run on threads and vector lanes. The variants and their lowering are shared; this
// is what differs.
#pragma once

#include <memory>
#include <string>

#include "passes/lanes/hardware.hpp"
#include "passes/link_math.hpp"

namespace llvm {
class TargetMachine;
}

namespace vcc::targets {

struct Traits {
  std::string target;
  std::string level;
  lanes::Hardware hardware;
  bool has_scale = false;
  bool has_alternatives = false;  // whether it is common enough to be worth the time to compile more variants
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual Traits traits() const = 0;
  virtual llvm::TargetMachine& machine() = 0;

  // For one variant, before its math is linked and it is lowered.
  virtual void supply_imports(llvm::Module&) {}

  // For all the variants, lowered and in one module: the last passes, and then the shared object.
  virtual void finish(llvm::Module& module) = 0;
  virtual std::string emit(llvm::Module& module) = 0;
};

// Throws vcc::Error for an unknown level.
std::unique_ptr<Backend> backend_for(const std::string& level);

std::unique_ptr<llvm::TargetMachine> create_machine(const std::string& triple, const std::string& cpu,
                                                    const std::string& features);

}  // namespace vcc::targets
