#include "frontend/parse.hpp"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <vcc/error.hpp>

#include "compiler/ir/bitcode.hpp"
#include "compiler/pipeline.hpp"
#include "frontend/command_line.hpp"
#include "frontend/constant_globals.hpp"
#include "frontend/discovery.hpp"
#include "frontend/openmp.hpp"
#include "frontend/symbols.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::frontend {

using namespace clang;

namespace {

// Notes each file that is opened, and each path that is sought in vain: a header that appears there changes the parse.
class WatchedFiles : public llvm::vfs::ProxyFileSystem {
 public:
  WatchedFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine& path) override {
    auto found = ProxyFileSystem::status(path);
    if (!found) states[path.str()] = absent_state;
    return found;
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    auto opened = ProxyFileSystem::openFileForRead(path);
    states[path.str()] = opened.getError() == std::errc::no_such_file_or_directory ? absent_state : "";
    return opened;
  }

  std::map<std::string, std::string> states;  // empty while not known
};

struct Parse {
  const Command& command;
  const ParseOptions& options;
  bool append_header;
  Directives directives;
  Unit unit = {};
  bool needs_header = false;
  llvm::IntrusiveRefCntPtr<WatchedFiles> files = llvm::makeIntrusiveRefCnt<WatchedFiles>();
  std::map<const FileEntry*, std::string> user_files = {};
};

// The hashes are of the bytes that Clang read, so an edit during the build makes the artifact stale.
void record_sources(const SourceManager& files, Parse& parse) {
  std::vector<fs::path> libraries = system_include_folders(parse.options.architecture, parse.command.flags);
  libraries.push_back(parse.options.vcc_include / "vcc");
  for (const auto& [file, content] : llvm::make_range(files.fileinfo_begin(), files.fileinfo_end())) {
    const auto bytes = content->getBufferDataIfLoaded();
    if (!bytes) continue;
    const fs::path path = resolved_path(file.getName().str());
    const bool is_main = path == parse.unit.file;
    const std::string hash = is_main ? parse.unit.sources.at(path) : hash_text(*bytes);
    parse.files->states[file.getName().str()] = hash;
    if (!is_main && llvm::any_of(libraries, [&](const fs::path& folder) { return is_within(path, folder); })) continue;
    parse.unit.sources[path] = hash;
    parse.user_files[&file.getFileEntry()] = path;
  }
}

Location user_place(SourceLocation location, const SourceManager& files, const Parse& parse) {
  const SourceLocation written = files.getExpansionLoc(location);
  const auto file = parse.user_files.find(files.getFileEntryForID(files.getFileID(written)));
  if (file == parse.user_files.end()) return {};
  return {file->second, files.getExpansionLineNumber(written), files.getExpansionColumnNumber(written)};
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
    compiler::Compilation compilation{
        .module = &module, .optimizer = nullptr, .constants = constant_globals(generator_, context)};
    compiler::run_stage(compiler::Stage::File, compilation);
    parse_.unit.symbols = list_symbols(generator_, parse_.unit.kernels, [&](SourceLocation location) {
      return user_place(location, context.getSourceManager(), parse_);
    });
    parse_.unit.bitcode = compiler::write_bitcode(module);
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
    // For forget_dead_values. They go when the module is next read.
    compiler.getCodeGenOpts().DiscardValueNames = false;
    // At the end, and not with -include, so that macros at the top of the file still come before every header.
    if (parse_.append_header) source_ += "\n\n#include <vcc/detail/entry.hpp>\n";
    const std::string file = parse_.command.file;
    compiler.getPreprocessorOpts().addRemappedFile(file, llvm::MemoryBuffer::getMemBufferCopy(source_, file).release());
    for (const fs::path& root :
         llvm::concat<const fs::path>(parse_.options.roots, ArrayRef(parse_.options.vcc_include)))
      compiler.getLangOpts().MacroPrefixMap.emplace(root / "", "");
    // What the driver sought is summed up by the system's include folders.
    parse_.files->states.clear();
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    handle_openmp(compiler.getPreprocessor(), parse_.directives);
    return std::make_unique<Consumer>(compiler, CreateLLVMCodeGen(compiler, "unit", context_).release(), parse_);
  }

  Parse& parse_;
  std::string source_;
  llvm::LLVMContext context_;
};

void run_clang(const std::string& source, Parse& parse) {
  Unit& unit = parse.unit;
  unit.file = resolved_path(parse.command.file);
  unit.line_tables = parse.command.line_tables;
  unit.sources[unit.file] = hash_text(source);
  llvm::raw_string_ostream errors(unit.errors);
  DiagnosticOptions style;
  TextDiagnosticPrinter printer(errors, style);
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), parse.files);
  tooling::ToolInvocation invocation(clang_command(parse.command, parse.options),
                                     std::make_unique<Action>(parse, source), files.get());
  invocation.setDiagnosticConsumer(&printer);
  const bool succeeded = invocation.run() && printer.getNumErrors() == 0;
  if (succeeded) unit.errors.clear();
  if (!succeeded && unit.errors.empty()) errors << unit.file.string() << ": error: Clang could not read this file\n";

  parse.files->states[parse.command.file] = unit.sources.at(unit.file);
  for (const auto& [path, state] : parse.files->states)
    unit.inputs.emplace_back(path, state.empty() ? state_of(path) : state);
}

Unit parse_source(const std::string& source, const Command& command, const ParseOptions& options) {
  for (bool append_header = false, translates = true;;) {
    Parse parse{command, options, append_header, {translates}};
    run_clang(source, parse);
    // Without -fopenmp no compiler checks a directive, so it may be anything. The errors that are left are the
    // source's.
    if (parse.directives.has_translated && !parse.unit.errors.empty()) {
      translates = false;
    } else if (!parse.needs_header || std::exchange(append_header, true)) {
      return std::move(parse.unit);
    }
  }
}

}  // namespace

Unit parse_unit(const Command& command, const ParseOptions& options) {
  const std::optional<std::string> source = read_file(command.file);
  if (!source) throw Error("there is no such file");
  if (is_utf16(*source)) throw Error("the file is UTF-16, which compilers do not read; save it as UTF-8");
  if (!command.problem.empty()) throw Error(command.problem);
  const auto names_standard = [](const std::string& flag) { return flag.starts_with("-std="); };
  if (!command.has_default_standard || command.plain_c || llvm::any_of(command.flags, names_standard))
    return parse_source(*source, command, options);

  // That is C++17 up to GCC 15 and Clang 22. A file that needs more shows that its compiler is a later one.
  Command guess = command;
  guess.flags.emplace_back("-std=gnu++17");
  if (Unit unit = parse_source(*source, guess, options); unit.errors.empty()) return unit;
  guess.flags.back() = "-std=gnu++20";
  return parse_source(*source, guess, options);
}

}  // namespace vcc::frontend
