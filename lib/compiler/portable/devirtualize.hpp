// A virtual call on a local object passes that object's address to an unknown function, which keeps the object in
// memory, which keeps the function unknown. This breaks the circle: only constructors and destructors write an
// object's table pointer, and once they are inlined those writes are all in sight.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::compiler {

// Replaces loads of a local's table pointer with the table. True if there was one.
bool devirtualize(llvm::Function& function);

}  // namespace vcc::compiler
