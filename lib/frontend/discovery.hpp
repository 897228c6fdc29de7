// Finds a parsed file's kernels, and has Clang instantiate an entry function for each.
#pragma once

#include <vector>

#include "frontend/unit.hpp"

namespace clang {
class ASTContext;
class FunctionDecl;
class Sema;
}  // namespace clang

namespace vcc::frontend {

struct FoundKernel {
  Kernel kernel;
  const clang::FunctionDecl* function = nullptr;
  const clang::FunctionDecl* entry = nullptr;  // null if the kernel has problems
};

// Whether the file defines or launches any.
bool names_kernels(clang::ASTContext& context);

// Whether the file has kernels but does not include the header from which their entries are made.
bool lacks_entry_header(clang::Sema& sema);

// Call it at the end of the file, before code is generated. After a source error it gives only the kernels' paths.
std::vector<FoundKernel> discover_kernels(clang::Sema& sema);

}  // namespace vcc::frontend
