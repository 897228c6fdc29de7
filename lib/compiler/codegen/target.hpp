// One machine's code generator: the interface that every CPU, NPU and GPU implements. The passes that come before it
// are listed in pipeline.cpp.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

#include "compiler/ir/optimizer.hpp"
#include "compiler/schedule/machine.hpp"

namespace vcc::compiler {

class Target {
 public:
  virtual ~Target() = default;

  const Machine& machine() const { return machine_; }

  // LLVM's passes, with this machine's costs.
  Optimizer& optimizer() { return optimizer_; }

  // Gives the module this machine's triple, layout and instructions.
  virtual void aim(llvm::Module& module) const;

  // A shared object, PTX or SPIR-V.
  virtual std::string generate(llvm::Module& module) = 0;

  // Of what `generate` gave.
  virtual std::string disassemble(const std::string& code) const;

 protected:
  Target(const Machine& machine, std::unique_ptr<llvm::TargetMachine> generator)
      : machine_(machine), generator_(std::move(generator)), optimizer_(generator_.get()) {}

  llvm::TargetMachine& generator() const { return *generator_; }

 private:
  const Machine& machine_;
  std::unique_ptr<llvm::TargetMachine> generator_;
  Optimizer optimizer_;
};

}  // namespace vcc::compiler
