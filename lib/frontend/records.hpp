// The layout of the plain types in a kernel's signature. Clang sees the private fields that the headers cannot list.
#pragma once

#include <clang/AST/ASTContext.h>

#include "edf/entry.hpp"

namespace vcc::frontend {

edf::Record record_of(clang::QualType type, const clang::ASTContext& context);

// A field that holds an address, as in "next" or "shape.name". It is "" if the type is itself a library's.
std::optional<std::string> pointer_field_of(clang::QualType type, const clang::ASTContext& context);

}  // namespace vcc::frontend
