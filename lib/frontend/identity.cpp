#include "frontend/identity.hpp"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>

namespace vcc::frontend {

// Without its parameters a function's name reads as a variable's, so the demangler can say where the name ends: at
// the first place that parses, unless an ABI tag or template arguments go on from there.
std::string front_part(const std::string& id) {
  for (std::size_t end = 1; end < id.size(); ++end) {
    if (id[end] == 'I' || id[end] == 'B') continue;
    char* text = llvm::itaniumDemangle("N3vcc6detail8KernelIdIXadL_Z" + id.substr(0, end) + "EEEE");
    const bool complete = text != nullptr;
    std::free(text);
    if (complete) return id.substr(0, end);
  }
  return id;
}

}  // namespace vcc::frontend
