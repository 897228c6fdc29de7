#include "frontend/attribute.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

namespace vcc::frontend {

using namespace clang;

namespace {

constexpr llvm::StringLiteral annotation = "vcc.device";

struct DeviceAttribute : ParsedAttrInfo {
  DeviceAttribute() {
    static constexpr Spelling spellings[] = {{ParsedAttr::AS_CXX11, "device"}, {ParsedAttr::AS_CXX11, "vcc::device"}};
    Spellings = spellings;
  }

  bool diagAppertainsToDecl(Sema& sema, const ParsedAttr& attribute, const Decl* declaration) const override {
    if (isa<FunctionDecl>(declaration) && declaration->getParentFunctionOrMethod() == nullptr) return true;
    sema.Diag(attribute.getLoc(),
              sema.getDiagnostics().getCustomDiagID(
                  DiagnosticsEngine::Error,
                  "[[device]] marks a free function or a static member, outside any other function"));
    return false;
  }

  // An annotation is inherited by redeclarations and instantiations, which is all that the mark needs.
  AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration, const ParsedAttr& attribute) const override {
    declaration->addAttr(AnnotateAttr::Create(sema.Context, annotation, nullptr, 0, attribute.getRange()));
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<DeviceAttribute> registration("vcc-device", "marks a vcc kernel");

}  // namespace

bool is_marked(const FunctionDecl& function) {
  return llvm::any_of(function.redecls(), [](const FunctionDecl* declaration) {
    return llvm::any_of(declaration->specific_attrs<AnnotateAttr>(),
                        [](const AnnotateAttr* mark) { return mark->getAnnotation() == annotation; });
  });
}

}  // namespace vcc::frontend
