// Makes a module mean the same under another data layout, for a device whose pointers are 32 bits. Every offset, local
// and constant keeps the host's bytes, and a stored pointer its 8-byte slot.
//
//   %p = getelementptr [4 x ptr], ptr %a, i64 0, i64 %i          %p = getelementptr i8, ptr %a, i64 (8 * %i)
//   %q = load ptr, ptr %p                                  ->    %q = inttoptr (load i64, ptr %p)
#pragma once

namespace llvm {
class Module;
}

namespace vcc::compiler {

// The module must still have the host's layout, and no masked access, gather or scatter of pointers.
void freeze_layout(llvm::Module& module);

}  // namespace vcc::compiler
