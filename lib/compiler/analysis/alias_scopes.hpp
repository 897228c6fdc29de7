// Inside a region's body, every pointer is just a parameter, and LLVM must assume that any two alias. This traces each
// access back through the captures to the tensor, local or constant that it belongs to, and records that as alias
// scopes, which survive inlining.
#pragma once

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace vcc::compiler {

// Without `disjoint_tensors`, the kernel's tensor arguments all count as one object.
void add_alias_scopes(llvm::Function& entry, bool disjoint_tensors);

// Whether those scopes show that the write cannot change what the load reads.
bool are_apart(const llvm::Instruction& write, const llvm::Instruction& load);

}  // namespace vcc::compiler
