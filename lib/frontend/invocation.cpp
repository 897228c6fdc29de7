#include "frontend/invocation.hpp"

#include <clang/Basic/TargetOptions.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/PCHContainerOperations.h>

namespace vcc::frontend {

using namespace clang;

namespace {

using Words = std::vector<std::string>;

std::string header_of(const std::string& precompiled) {
  FileManager files({});
  DiagnosticOptions options;
  DiagnosticsEngine quiet(DiagnosticIDs::create(), options, new IgnoringDiagConsumer);
  return ASTReader::getOriginalSourceFile(precompiled, files, RawPCHContainerReader(), quiet);
}

// The driver has turned the user's flags into the front end's. Most keep their spelling, and these do not.
void add_renamed(const CompilerInvocation& invocation, Words& words) {
  const LangOptions& language = invocation.getLangOpts();
  words.emplace_back(language.CharIsSigned ? "-fsigned-char" : "-funsigned-char");
  if (language.CPlusPlus && !language.CXXExceptions) words.emplace_back("-fno-exceptions");
  if (language.WCharSize == 2) words.emplace_back("-fshort-wchar");
  if (invocation.getCodeGenOpts().RelaxedAliasing) words.emplace_back("-fno-strict-aliasing");
  if (const std::string& root = invocation.getHeaderSearchOpts().Sysroot; root != "/")
    words.push_back("--sysroot=" + root);
  words.push_back("-march=" + invocation.getTargetOpts().CPU);
  for (const std::string& feature : invocation.getTargetOpts().FeaturesAsWritten)
    words.push_back((feature.starts_with('+') ? "-m" : "-mno-") + feature.substr(1));
  for (const HeaderSearchOptions::Entry& folder : invocation.getHeaderSearchOpts().UserEntries)
    if (folder.Path.ends_with("/c++/v1")) words.emplace_back("-stdlib=libc++");
}

}  // namespace

Command command_of(const CompilerInvocation& invocation) {
  Command command;
  command.file = tidy_path(fs::absolute(invocation.getFrontendOpts().Inputs.front().getFile().str()));
  command.plain_c = !invocation.getLangOpts().CPlusPlus;
  // As the driver's flags, the front end's -internal-isystem is unknown, and is dropped with the rest.
  Words words = invocation.getCC1CommandLine();
  add_renamed(invocation, words);
  add_host_flags(command, words, fs::current_path(), [](const fs::path& precompiled) {
    const fs::path header =
        precompiled.extension() == ".pch" || precompiled.extension() == ".gch" ? header_of(precompiled) : "";
    // CMake precompiles an empty source, and names the real header as well.
    return header.extension() == ".cxx" ? fs::path() : header;
  });
  return command;
}

bool is_own_parse(const CompilerInvocation& invocation) {
  return llvm::is_contained(invocation.getPreprocessorOpts().Macros, std::pair<std::string, bool>("__VCC__", false));
}

}  // namespace vcc::frontend
