// clang++ -fplugin=libvcc-plugin.so: checks a file's kernels during an ordinary compile, and on request builds them.
// The host's parse sees other headers than vcc's does, so a file with kernels is handed to the build whole.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <vcc/error.hpp>

#include "build/build.hpp"
#include "build/compile_commands.hpp"
#include "build/installation.hpp"
#include "frontend/discovery.hpp"
#include "frontend/invocation.hpp"
#include "support/text.hpp"

namespace vcc::plugin {
namespace {

using namespace clang;

struct Arguments {
  fs::path tree;
  fs::path database;
  build::Options options;
};

Arguments parse_arguments(const std::vector<std::string>& words, const std::string& architecture) {
  Arguments arguments;
  std::vector<std::string> targets{"native:" + architecture};
  for (const std::string& word : words) {
    const auto [name, value] = StringRef(word).split('=');
    if (word == "fast-math") {
      arguments.options.fast_math = true;
    } else if (word == "check") {
      arguments.options.check = true;
    } else if (name == "out" && !value.empty()) {
      arguments.options.output = resolved_path(value.str());
    } else if (name == "target" && !value.empty()) {
      targets.clear();
      for (const StringRef target : llvm::split(value, ',')) targets.push_back(target.str());
    } else if (name == "tree" && !value.empty()) {
      arguments.tree = value.str();
    } else if (name == "p" && !value.empty()) {
      arguments.database = build::compile_commands_in(value.str());
    } else {
      throw Error(cat("there is no -fplugin-arg-vcc-", word,
                      "; there are out=DIR, tree=DIR, p=DIR, target=LIST, fast-math and check"));
    }
  }
  arguments.options.hosts = build::hosts_for(targets, arguments.options.check);
  return arguments;
}

class Consumer : public ASTConsumer {
 public:
  Consumer(CompilerInstance& compiler, std::vector<std::string> words)
      : compiler_(compiler), diagnostics_(compiler.getDiagnostics()), words_(std::move(words)) {}

  void HandleTranslationUnit(ASTContext& context) override {
    try {
      Arguments arguments = parse_arguments(words_, compiler_.getTarget().getTriple().getArchName().str());
      if (diagnostics_.hasErrorOccurred()) return;
      build::Selection selection;
      selection.only = frontend::command_of(compiler_.getInvocation());
      // With no kernels left, a file may still have old artifacts to remove.
      if (build::is_source(selection.only->file) &&
          (frontend::names_kernels(context) || build::was_built(selection, arguments.options.output)))
        run(selection, arguments);
    } catch (const std::exception& error) {
      say({}, DiagnosticsEngine::Error, cat("vcc: ", error.what()));
    }
  }

 private:
  void run(build::Selection& selection, Arguments& arguments) {
    arguments.options.vcc_include = build::installed_headers();
    const fs::path file = resolved_path(selection.only->file);
    const fs::path here = fs::current_path();
    const fs::path tree = !arguments.tree.empty() ? arguments.tree : is_within(file, here) ? here : file.parent_path();
    const bool knows_program = !arguments.tree.empty() || !arguments.database.empty();
    const bool only_checks = arguments.options.output.empty();
    const build::RunSettings settings{.limits = {}, .quiet = true};

    // Most kernels need no other file, and then the tree is not even listed.
    selection.tree.roots = {resolved_path(tree)};
    if (!knows_program && only_checks) {
      const build::Report alone = build::build(selection, arguments.options, settings);
      if (std::ranges::none_of(alone.diagnostics, &Diagnostic::lacks_definition)) return report(alone, false);
    }
    selection.tree = build::scan_tree({tree});
    selection.others = knows_program ? build::Role::Peer : build::Role::Reserve;
    selection.database_is_named = !arguments.database.empty();
    selection.databases =
        selection.database_is_named ? std::vector{arguments.database} : build::find_compile_commands(selection.tree);
    report(build::build(selection, arguments.options, settings), !knows_program && only_checks);
  }

  void report(const build::Report& report, bool may_be_elsewhere) {
    for (const std::string& errors : report.source_errors)
      say({}, may_be_elsewhere ? DiagnosticsEngine::Warning : DiagnosticsEngine::Error,
          "vcc cannot parse what a kernel needs:\n" + StringRef(errors).rtrim().str());
    for (const Diagnostic& diagnostic : report.diagnostics) {
      const bool unsure = may_be_elsewhere && diagnostic.lacks_definition;
      say(diagnostic.location,
          diagnostic.severity == "error" && !unsure ? DiagnosticsEngine::Error : DiagnosticsEngine::Warning,
          diagnostic.message + (unsure ? "; -fplugin-arg-vcc-tree=DIR says where that tree is" : ""));
      for (const Note& note : diagnostic.notes) say(note.location, DiagnosticsEngine::Note, note.message);
    }
  }

  // A helper's file is not part of this compile, and is loaded for its line to be shown.
  SourceLocation locate(const Location& location) {
    SourceManager& files = compiler_.getSourceManager();
    const OptionalFileEntryRef file = compiler_.getFileManager().getOptionalFileRef(display_path(location.file));
    if (!file || location.line == 0) return {};
    return files.translateLineCol(files.getOrCreateFileID(*file, SrcMgr::C_User), location.line,
                                  std::max(location.column, 1U));
  }

  void say(const Location& location, DiagnosticsEngine::Level level, const std::string& message) {
    diagnostics_.Report(locate(location), diagnostics_.getCustomDiagID(level, "%0")) << message;
  }

  CompilerInstance& compiler_;
  DiagnosticsEngine& diagnostics_;
  std::vector<std::string> words_;
};

class Action : public PluginASTAction {
  bool ParseArgs(const CompilerInstance&, const std::vector<std::string>& words) override {
    words_ = words;
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

  // vcc's own parse runs in a copy of this process, where the plugin is still loaded.
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    if (frontend::is_own_parse(compiler.getInvocation())) return std::make_unique<ASTConsumer>();
    return std::make_unique<Consumer>(compiler, words_);
  }

  std::vector<std::string> words_;
};

const FrontendPluginRegistry::Add<Action> registration("vcc", "checks and builds [[device]] kernels");

}  // namespace
}  // namespace vcc::plugin
