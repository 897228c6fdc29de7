// The symbols through which a parsed file is linked with others.
#pragma once

#include <functional>

#include "frontend/unit.hpp"

namespace clang {
class CodeGenerator;
class SourceLocation;
}  // namespace clang

namespace vcc::frontend {

// Where a place is, if that is in one of the user's files. Otherwise its file is empty.
using UserPlace = std::function<Location(clang::SourceLocation)>;

// Sorted by name. Call it once the module is ready for linking, while the syntax tree still stands.
std::vector<Symbol> list_symbols(clang::CodeGenerator& generator, const std::vector<Kernel>& kernels,
                                 const UserPlace& place_of);

}  // namespace vcc::frontend
