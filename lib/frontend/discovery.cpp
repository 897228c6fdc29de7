#include "frontend/discovery.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/SetVector.h>
#include <vcc/error.hpp>

#include "frontend/attribute.hpp"
#include "frontend/identity.hpp"
#include "frontend/records.hpp"
#include "support/text.hpp"

namespace vcc::frontend {

using namespace clang;

namespace {

using Functions = llvm::SetVector<FunctionDecl*>;

// Templates themselves are included, as well as their instantiations.
void collect_marked(Decl* declaration, Functions& found) {
  if (auto* function = dyn_cast<FunctionDecl>(declaration)) {
    if (FunctionDecl* definition = function->getDefinition(); definition != nullptr && is_marked(*definition))
      found.insert(definition);
  } else if (auto* functions = dyn_cast<FunctionTemplateDecl>(declaration)) {
    collect_marked(functions->getTemplatedDecl(), found);
    for (FunctionDecl* instance : functions->specializations()) collect_marked(instance, found);
  } else if (auto* classes = dyn_cast<ClassTemplateDecl>(declaration)) {
    collect_marked(classes->getTemplatedDecl(), found);
    if (classes->isCanonicalDecl())
      for (ClassTemplateSpecializationDecl* instance : classes->specializations()) collect_marked(instance, found);
  } else if (auto* befriended = dyn_cast<FriendDecl>(declaration)) {
    NamedDecl* named = befriended->getFriendDecl();
    if (named != nullptr && named->getAsFunction() != nullptr) collect_marked(named, found);
  } else if (isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(declaration)) {
    auto* scope = cast<DeclContext>(declaration);
    if (!scope->isStdNamespace())
      for (Decl* member : scope->decls()) collect_marked(member, found);
  }
}

// One of the templates of include/vcc/detail/entry.hpp.
FunctionTemplateDecl* find_helper(ASTContext& context, StringRef name) {
  DeclContext* scope = context.getTranslationUnitDecl();
  for (const StringRef part : {"vcc", "detail"}) {
    scope = scope->lookup(&context.Idents.get(part)).find_first<NamespaceDecl>();
    if (scope == nullptr) return nullptr;
  }
  return scope->lookup(&context.Idents.get(name)).find_first<FunctionTemplateDecl>();
}

// An instantiation has forgotten the names that its arguments were written with.
std::string with_aliases(std::string name) {
  for (const auto& [type, alias] :
       {std::pair<std::string, const char*>{"vcc::Half<vcc::detail::BrainFormat>", "vcc::bf16"},
        {"vcc::Half<vcc::detail::IeeeHalfFormat>", "vcc::f16"}})
    for (std::size_t at = name.find(type); at != std::string::npos; at = name.find(type))
      name.replace(at, type.size(), alias);
  return name;
}

class Examiner {
 public:
  Examiner(Sema& sema, FunctionDecl& function) : sema_(sema), context_(sema.Context), function_(function) {}

  // What is known without trusting more of the AST than its names.
  FoundKernel identify() const {
    Kernel kernel;
    llvm::raw_string_ostream name(kernel.identity.name);
    function_.getNameForDiagnostic(name, context_.getPrintingPolicy(), true);
    kernel.identity.name = with_aliases(kernel.identity.name);
    kernel.location = place(function_.getLocation());
    kernel.defined_here = function_.isDefined();
    kernel.path.function = function_.getNameAsString();
    for (const DeclContext* scope = function_.getDeclContext(); scope != nullptr; scope = scope->getParent())
      if (const auto* named = dyn_cast<NamedDecl>(scope))
        kernel.path.scopes.insert(kernel.path.scopes.begin(),
                                  named->getIdentifier() ? named->getNameAsString() : "anon");
    for (const ParmVarDecl* parameter : function_.parameters())
      kernel.parameter_names.push_back(parameter->getNameAsString());
    return {kernel, &function_};
  }

  FoundKernel examine() {
    FoundKernel found = identify();
    Kernel& kernel = found.kernel;
    if (const char* problem = form_problem()) {
      kernel.problems.push_back({kernel.location, problem});
      return found;
    }
    try {
      identify(kernel);
    } catch (const Error& error) {
      kernel.problems.push_back({kernel.location, error.what()});
      return found;
    }
    if (!is_marked(function_)) {
      kernel.problems.push_back(
          {.location = kernel.location,
           .message = cat('\'', kernel.identity.name, "' is launched but not marked [[device]], so it is not compiled"),
           .severity = "warning"});
      return found;
    }
    check_types(kernel);
    if (!kernel.problems.empty()) return found;
    kernel.signature = evaluate("kernel_signature", {});
    found.entry = define(declare("kernel_entry", {}));
    return found;
  }

 private:
  Location place(SourceLocation location) const {
    const SourceManager& files = context_.getSourceManager();
    const PresumedLoc presumed = files.getPresumedLoc(files.getExpansionLoc(location), false);
    if (presumed.isInvalid()) return {};
    return {resolved_path(presumed.getFilename()), presumed.getLine(), presumed.getColumn()};
  }

  const char* form_problem() const {
    if (const auto* method = dyn_cast<CXXMethodDecl>(&function_); method != nullptr && !method->isStatic())
      return "a kernel cannot be a non-static member; make it static, and pass it what it needs";
    if (function_.getIdentifier() == nullptr) return "a kernel cannot be an operator; give it a name";
    if (function_.isVariadic()) return "a kernel cannot take C-style variable arguments";
    if (function_.isDeleted() || function_.isConsteval() || function_.isMain())
      return "a kernel must be a function whose address can be taken";
    return nullptr;
  }

  QualType pointer_type() const {
    sema_.ResolveExceptionSpec(function_.getLocation(), function_.getType()->castAs<FunctionProtoType>());
    return context_.getCanonicalType(context_.getPointerType(function_.getType()));
  }

  // helper<&function, more...>
  FunctionDecl* declare(StringRef helper, ArrayRef<TemplateArgument> more) const {
    SmallVector<TemplateArgument> arguments{TemplateArgument(function_.getCanonicalDecl(), pointer_type())};
    llvm::append_range(arguments, more);
    return sema_.InstantiateFunctionDeclaration(
        find_helper(context_, helper), TemplateArgumentList::CreateCopy(context_, arguments), function_.getLocation());
  }

  FunctionDecl* define(FunctionDecl* helper) const {
    if (helper != nullptr) sema_.InstantiateFunctionDefinition(function_.getLocation(), helper, true, true, true);
    return helper;
  }

  // The text that a helper returns. If that fails, Clang has reported an error.
  std::string evaluate(StringRef helper, ArrayRef<TemplateArgument> more) const {
    const FunctionDecl* defined = define(declare(helper, more));
    const auto* body = defined != nullptr ? dyn_cast_or_null<CompoundStmt>(defined->getBody()) : nullptr;
    const auto* statement = body != nullptr ? dyn_cast_or_null<ReturnStmt>(body->body_back()) : nullptr;
    if (statement == nullptr || sema_.getDiagnostics().hasErrorOccurred()) return "";
    return statement->getRetValue()->tryEvaluateString(context_).value();
  }

  std::string mangle(QualType type) const {
    std::string name;
    llvm::raw_string_ostream out(name);
    const std::unique_ptr<MangleContext> mangler(context_.createMangleContext());
    mangler->mangleCXXRTTIName(type, out);
    return name.substr(StringRef("_ZTS").size());
  }

  // g++ 12 and older Clangs mangle constrained and `auto` template parameters as Clang does for its version 17.
  void identify(Kernel& kernel) const {
    const QualType id = declare("kernel_id", {})->getReturnType();
    auto& language = const_cast<LangOptions&>(context_.getLangOpts());
    const LangOptions::ClangABI chosen = language.getClangABICompat();
    for (const auto version : {LangOptions::ClangABI::Ver17, LangOptions::ClangABI::Latest}) {
      language.setClangABICompat(version);
      const std::string mangled = mangle(id);
      language.setClangABICompat(chosen);
      kernel.path = edf::parse_kernel_name(mangled);
      const std::string front = front_part(kernel.path.id);
      if (!llvm::is_contained(kernel.identity.ids, front)) kernel.identity.ids.push_back(front);
    }
    kernel.identity.type = mangle(pointer_type());
  }

  // Adds the records of the result, at position 0, or of a parameter. Returns what is wrong with its type.
  std::string read_type(unsigned position, std::vector<edf::Record>& records) const {
    const TemplateArgument place(context_, llvm::APSInt(llvm::APInt(32, position), false), context_.IntTy);
    std::string problem = evaluate("kernel_problem", place);
    const FunctionDecl* lister = define(declare("kernel_records", place));
    if (sema_.getDiagnostics().hasErrorOccurred()) return problem;
    const auto* list = cast<ClassTemplateSpecializationDecl>(lister->getReturnType()->getAsCXXRecordDecl());
    for (const TemplateArgument& item : list->getTemplateArgs()[0].pack_elements()) {
      const QualType type = item.getAsType();
      if (!type->isRecordType() && !problem.empty()) continue;
      const std::optional<std::string> field = pointer_field_of(type, context_);
      if (field && !field->empty() && (problem.empty() || problem.starts_with("a pointer")))
        return cat(
            "the field '", *field, "' of '", type.getAsString(context_.getPrintingPolicy()),
            "' holds a pointer, which means nothing on a device; store an index, or pass that memory as a std::span");
      if (field && problem.empty()) return "it holds a pointer, which means nothing on a device; take a std::span";
      if (problem.empty()) records.push_back(record_of(type, context_));
    }
    return problem;
  }

  void check_types(Kernel& kernel) const {
    const auto spelled = [&](QualType type) { return type.getAsString(context_.getPrintingPolicy()); };
    for (const auto& [position, parameter] : llvm::enumerate(function_.parameters())) {
      const std::string problem = read_type(static_cast<unsigned>(position) + 1, kernel.records);
      if (problem.empty()) continue;
      const std::string name =
          parameter->getIdentifier() ? cat('\'', parameter->getNameAsString(), '\'') : cat(position + 1);
      kernel.problems.push_back(
          {place(parameter->getLocation()), cat("parameter ", name, " of the kernel '", kernel.identity.name,
                                                "' has the type '", spelled(parameter->getType()), "': ", problem)});
    }
    if (const std::string problem = read_type(0, kernel.records); !problem.empty())
      kernel.problems.push_back(
          {kernel.location, cat("the result of the kernel '", kernel.identity.name, "' has the type '",
                                spelled(function_.getReturnType()), "': ", problem)});
  }

  Sema& sema_;
  ASTContext& context_;
  FunctionDecl& function_;
};

// An unmarked function must be known too: a kernel of the same name in another file could otherwise run in its place.
void collect_launched(ASTContext& context, Functions& found) {
  FunctionTemplateDecl* entry = find_helper(context, "kernel_entry");
  if (entry == nullptr) return;
  for (const FunctionDecl* instance : entry->specializations()) {
    const TemplateArgument& argument = instance->getTemplateSpecializationArgs()->get(0);
    auto* launched =
        argument.getKind() == TemplateArgument::Declaration ? dyn_cast<FunctionDecl>(argument.getAsDecl()) : nullptr;
    if (launched != nullptr && launched->isDefined()) found.insert(launched->getDefinition());
    if (launched != nullptr && !launched->isDefined() && is_marked(*launched)) found.insert(launched);
  }
}

}  // namespace

bool names_kernels(ASTContext& context) {
  Functions functions;
  collect_marked(context.getTranslationUnitDecl(), functions);
  collect_launched(context, functions);
  return !functions.empty();
}

bool lacks_entry_header(Sema& sema) {
  return find_helper(sema.Context, "kernel_entry") == nullptr && names_kernels(sema.Context);
}

std::vector<FoundKernel> discover_kernels(Sema& sema) {
  Functions functions;
  collect_marked(sema.Context.getTranslationUnitDecl(), functions);
  const bool broken = sema.getDiagnostics().hasErrorOccurred();
  if (!broken) collect_launched(sema.Context, functions);

  std::vector<FoundKernel> kernels;
  for (FunctionDecl* function : functions) {
    if (broken) {
      kernels.push_back(Examiner(sema, *function).identify());
    } else if (!function->isTemplated()) {
      kernels.push_back(Examiner(sema, *function).examine());
    }
  }
  if (!broken) sema.PerformPendingInstantiations();
  return kernels;
}

}  // namespace vcc::frontend
