// Turns a call through a pointer into a choice among the functions that it may reach. No pointer comes into a kernel
// from outside, so those are the functions of the right type whose address the kernel takes.
//
//   table[k](x)    ->    switch (table[k]) { case 1: f(x); case 2: g(x); }    where the table holds 1 and 2
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace vcc::compiler {

class Dispatchers {
 public:
  // Makes each such call a direct one, of a function that chooses. False if there was none with a known target.
  bool redirect_calls(llvm::Function& function);

  bool contains(const llvm::Function& function) const;

  // At the end: the address of each target becomes its number.
  void number_targets();

 private:
  llvm::Function* dispatcher_for(llvm::CallInst& call, const std::vector<llvm::Function*>& targets);

  std::map<std::vector<llvm::Function*>, llvm::Function*> dispatchers_;
  llvm::MapVector<llvm::Function*, std::uint64_t> numbers_;
};

}  // namespace vcc::compiler
