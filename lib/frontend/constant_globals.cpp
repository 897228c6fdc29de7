#include "frontend/constant_globals.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Module.h>

namespace vcc::frontend {

using namespace clang;

namespace {

bool never_changes(QualType type, const ASTContext& context) {
  return type.isConstantStorage(context, /*ExcludeCtor=*/true, /*ExcludeDtor=*/true);
}

// The constant temporaries that live as long as the variable, such as the array behind a std::initializer_list.
void add_temporaries(const VarDecl& variable, MangleContext& mangler, llvm::Module& module,
                     compiler::ConstantGlobal& constant) {
  for (SmallVector<const Stmt*> pending{variable.getInit()}; !pending.empty();) {
    const Stmt* part = pending.pop_back_val();
    if (part == nullptr) continue;
    llvm::append_range(pending, part->children());
    const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(part);
    if (temporary == nullptr || temporary->getStorageDuration() != SD_Static ||
        !declaresSameEntity(temporary->getExtendingDecl(), &variable) ||
        !never_changes(temporary->getType(), variable.getASTContext()))
      continue;
    std::string name;
    llvm::raw_string_ostream out(name);
    mangler.mangleReferenceTemporary(&variable, temporary->getManglingNumber(), out);
    if (llvm::GlobalVariable* global = module.getNamedGlobal(name); global != nullptr && !global->isConstant())
      constant.parts.push_back(global);
  }
}

}  // namespace

std::vector<compiler::ConstantGlobal> constant_globals(CodeGenerator& generator, ASTContext& context) {
  llvm::Module& module = *generator.GetModule();
  const std::unique_ptr<MangleContext> mangler(context.createMangleContext());
  std::vector<compiler::ConstantGlobal> constants;
  for (llvm::GlobalVariable& global : module.globals()) {
    if (global.isDeclaration() || global.isThreadLocal()) continue;
    const auto* declared = dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(global.getName()));
    if (declared == nullptr || !never_changes(declared->getType(), context)) continue;
    const VarDecl* variable = declared->getInitializingDeclaration();
    compiler::ConstantGlobal constant{
        {}, variable != nullptr && variable->hasInit() && variable->hasConstantInitialization()};
    if (!global.isConstant()) constant.parts.push_back(&global);
    if (variable != nullptr) add_temporaries(*variable, *mangler, module, constant);
    if (!constant.parts.empty()) constants.push_back(std::move(constant));
  }
  return constants;
}

}  // namespace vcc::frontend
