// A plain type's members by name, for callers that have no C++ source. docs/edf.md gives the form.
#pragma once

#include <clang/AST/ASTContext.h>

#include <optional>
#include <string>

#include "edf/element.hpp"

namespace vcc::frontend {

// Of a number or an enum.
std::optional<edf::Element> element_of(clang::QualType type, const clang::ASTContext& context);

// As JSON text.
std::string layout_of(clang::QualType type, const clang::ASTContext& context);

}  // namespace vcc::frontend
