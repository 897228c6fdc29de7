#include "frontend/command_line.hpp"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/ADT/STLExtras.h>

namespace vcc::frontend {

std::vector<std::string> clang_command(const fs::path& file, const ParseOptions& options) {
  const bool plain_c = file.extension() == ".c";
  // Clang finds its own headers and the host's standard library from where its driver is installed.
  std::vector<std::string> command{VCC_CLANG_PATH, plain_c ? "-std=gnu17" : "-std=c++20", "-D__VCC__", "-I",
                                   options.vcc_include};
  for (const std::string& flag : options.flags)
    if (!flag.starts_with("-std=") || (flag.find("++") == std::string::npos) == plain_c) command.push_back(flag);
  // -O2 runs no pass here. It makes Clang emit type-based alias facts, lifetimes, and the bodies of extern templates.
  command.insert(command.end(),
                 {"-fsyntax-only", "-w", "-O2", "-fno-fast-math", "-ffp-contract=fast-honor-pragmas", "-fno-math-errno",
                  "-fno-stack-protector", "-fno-lto", "-fno-sanitize=all", "-U_FORTIFY_SOURCE", "-gline-tables-only",
                  "-gcolumn-info", "-fdebug-info-for-profiling", "-x", plain_c ? "c" : "c++", file});
  return command;
}

const std::vector<fs::path>& system_include_folders() {
  static const std::vector<fs::path> folders = [] {
    std::vector<fs::path> found;
    std::error_code ignored;
    if (const auto invocation = clang::createInvocation({VCC_CLANG_PATH, "-x", "c++", "-"}))
      for (const auto& entry : invocation->getHeaderSearchOpts().UserEntries)
        if (entry.Group != clang::frontend::Angled) found.push_back(fs::weakly_canonical(entry.Path, ignored));
    return found;
  }();
  return folders;
}

}  // namespace vcc::frontend
