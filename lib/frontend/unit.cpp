#include "frontend/unit.hpp"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include "frontend/command_line.hpp"
#include "frontend/discovery.hpp"
#include "passes/bitcode.hpp"
#include "passes/fingerprint.hpp"
#include "passes/pipeline.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::frontend {

using namespace clang;

namespace {

struct Parse {
  const ParseOptions& options;
  bool append_header;
  Unit unit = {};
  bool needs_header = false;
};

// The hashes are of the bytes that Clang read, so an edit during the build makes the artifact stale.
void record_sources(const SourceManager& files, Parse& parse) {
  for (const auto& [file, content] : llvm::make_range(files.fileinfo_begin(), files.fileinfo_end())) {
    const auto bytes = content->getBufferDataIfLoaded();
    std::error_code ignored;
    const fs::path path = fs::weakly_canonical(fs::absolute(file.getName().str()), ignored);
    const auto holds = [&](const fs::path& folder) { return is_within(path, folder); };
    if (!bytes || path == parse.unit.file || holds(parse.options.vcc_include / "vcc") ||
        llvm::any_of(system_include_folders(), holds))
      continue;
    parse.unit.sources[path] = hash_text(*bytes);
  }
}

void record_definitions(const llvm::Module& module, Unit& unit) {
  passes::Fingerprinter fingerprinter;
  const auto record = [&](const llvm::GlobalValue& global) {
    Definition definition{fingerprinter.definition(global), {unit.file}, !global.hasLocalLinkage()};
    const auto* function = dyn_cast<llvm::Function>(&global);
    if (const llvm::DISubprogram* place = function != nullptr ? function->getSubprogram() : nullptr)
      definition.location = {(fs::path(place->getDirectory().str()) / place->getFilename().str()).lexically_normal(),
                             place->getLine(), 1};
    unit.definitions.emplace(global.getName(), definition);
  };
  for (const llvm::GlobalValue& global : module.global_values())
    if (!global.isDeclarationForLinker() && !global.hasLocalLinkage()) record(global);
  for (const Kernel& kernel : unit.kernels)
    if (kernel.problems.empty() && kernel.defined_here) record(*module.getNamedValue(kernel.function_symbol));
}

// Clang's code generator, with the kernels' entries added before it finishes.
class Consumer : public MultiplexConsumer {
 public:
  Consumer(CompilerInstance& compiler, CodeGenerator* generator, Parse& parse)
      : MultiplexConsumer(std::unique_ptr<ASTConsumer>(generator)),
        compiler_(compiler),
        generator_(*generator),
        parse_(parse) {}

  void HandleTranslationUnit(ASTContext& context) override {
    const auto failed = [&] { return compiler_.getDiagnostics().hasErrorOccurred(); };
    record_sources(context.getSourceManager(), parse_);
    parse_.needs_header = !failed() && lacks_entry_header(compiler_.getSema());
    if (parse_.needs_header) return;

    std::vector<FoundKernel> found = discover_kernels(compiler_.getSema());
    for (auto& [kernel, function, entry] : found) {
      kernel.identity.unit = parse_.unit.file;
      // Asking for an address makes the generator emit the definition.
      if (entry != nullptr && !failed()) {
        kernel.entry_symbol = generator_.GetAddrOfGlobal(entry, false)->getName();
        kernel.function_symbol = generator_.GetAddrOfGlobal(function, false)->getName();
      }
      parse_.unit.kernels.push_back(kernel);
    }
    MultiplexConsumer::HandleTranslationUnit(context);
    if (failed()) return;

    llvm::Module& module = *generator_.GetModule();
    passes::prepare_unit(module);
    record_definitions(module, parse_.unit);
    parse_.unit.bitcode = passes::write_bitcode(module);
  }

 private:
  CompilerInstance& compiler_;
  CodeGenerator& generator_;
  Parse& parse_;
};

class Action : public ASTFrontendAction {
 public:
  Action(Parse& parse, std::string source) : parse_(parse), source_(std::move(source)) {}

 private:
  bool PrepareToExecuteAction(CompilerInstance& compiler) override {
    compiler.setVerboseOutputStream(llvm::nulls());
    compiler.getFrontendOpts().DisableFree = false;
    compiler.getCodeGenOpts().DisableFree = false;
    // At the end, and not with -include, so that macros at the top of the file still come before every header.
    if (parse_.append_header) source_ += "\n\n#include <vcc/detail/entry.hpp>\n";
    compiler.getPreprocessorOpts().addRemappedFile(
        parse_.unit.file.string(), llvm::MemoryBuffer::getMemBufferCopy(source_, parse_.unit.file.string()).release());
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    return std::make_unique<Consumer>(compiler, CreateLLVMCodeGen(compiler, "unit", context_).release(), parse_);
  }

  Parse& parse_;
  std::string source_;
  llvm::LLVMContext context_;
};

void run_clang(const fs::path& file, const std::string& source, Parse& parse) {
  parse.unit.file = file;
  parse.unit.sources[file] = hash_text(source);
  llvm::raw_string_ostream errors(parse.unit.errors);
  DiagnosticOptions style;
  TextDiagnosticPrinter printer(errors, style);
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
  // A name that starts with '-' must not read as a flag.
  const std::string shown = display_path(file);
  tooling::ToolInvocation invocation(
      clang_command(shown.starts_with('-') || shown.starts_with('@') ? "./" + shown : shown, parse.options),
      std::make_unique<Action>(parse, source), files.get());
  invocation.setDiagnosticConsumer(&printer);
  const bool succeeded = invocation.run() && printer.getNumErrors() == 0;
  if (succeeded) parse.unit.errors.clear();
  if (!succeeded && parse.unit.errors.empty()) errors << shown << ": error: Clang could not read this file\n";
}

}  // namespace

Unit parse_unit(const fs::path& file, const ParseOptions& options) {
  std::string source;
  try {
    source = read_file(file).value_or("");
  } catch (const std::exception& error) {
    Unit unreadable;
    unreadable.file = file;
    unreadable.errors = cat(display_path(file), ": error: ", error.what(), '\n');
    return unreadable;
  }
  Parse parse{options, false};
  run_clang(file, source, parse);
  if (!parse.needs_header) return std::move(parse.unit);
  Parse with_header{options, true};
  run_clang(file, source, with_header);
  return std::move(with_header.unit);
}

}  // namespace vcc::frontend
