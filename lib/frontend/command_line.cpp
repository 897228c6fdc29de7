#include "frontend/command_line.hpp"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include "support/machine.hpp"

namespace vcc::frontend {
namespace {

// Clang finds its own headers and the host's standard library from where its driver is installed.
std::vector<std::string> driver_for(const std::string& architecture) {
  const std::string target = "--target=" + architecture + "-linux-gnu";
  // conda's Clang would read conda's libraries, where the host compiler reads the system's.
  std::error_code ignored;
  if (fs::exists(fs::path(VCC_CLANG_PATH).parent_path().parent_path() / "conda-meta", ignored) &&
      fs::exists("/usr/include/c++", ignored))
    return {VCC_CLANG_PATH, target, "--no-default-config", "--sysroot=/", "--gcc-toolchain=/usr"};
  if (architecture == host_architecture) return {VCC_CLANG_PATH};
  return {VCC_CLANG_PATH, target};
}

bool moves_system_headers(llvm::StringRef flag) {
  return flag.starts_with("--sysroot") || flag.starts_with("-isysroot") || flag.starts_with("--gcc-") ||
         flag.starts_with("-stdlib");
}

}  // namespace

std::vector<std::string> clang_command(const Command& command, const ParseOptions& options) {
  std::vector<std::string> words = driver_for(options.architecture);
  llvm::append_values(words, command.plain_c ? "-std=gnu17" : "-std=c++20", "-D__VCC__", "-I", options.vcc_include);
  llvm::append_values(words, "-Xclang", "-include", "-Xclang", options.vcc_include / "vcc/detail/openmp.hpp");
  if (options.check) words.emplace_back("-D__VCC_CHECK__");
  // Clang marks each operation, so the source's pragmas hold. NaN and infinity stay values: idle lanes compute on
  // whatever they hold, and a maximum starts from an infinity. The driver's spellings would define __FAST_MATH__.
  if (options.fast_math)
    for (const char* leave : {"-mreassociate", "-freciprocal-math", "-fno-signed-zeros", "-fapprox-func"})
      llvm::append_values(words, "-Xclang", leave);
  for (const std::string& flag : command.flags)
    if (!is_for_another_processor(flag, options.architecture)) words.push_back(flag);
  // -O2 runs no pass here. It makes Clang emit type-based alias facts, lifetimes, and the bodies of extern templates.
  words.insert(words.end(), {"-fsyntax-only", "-w", "-O2", "-ffp-contract=fast-honor-pragmas", "-fno-math-errno",
                             "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-gline-tables-only", "-gcolumn-info",
                             "-fdebug-info-for-profiling", "-fdebug-compilation-dir=/", "-x",
                             command.plain_c ? "c" : "c++", command.file});
  return words;
}

std::vector<fs::path> system_include_folders(const std::string& architecture, const std::vector<std::string>& flags) {
  std::vector<std::string> words = driver_for(architecture);
  llvm::append_range(words, llvm::make_filter_range(flags, moves_system_headers));
  llvm::append_values(words, "-w", "-x", "c++", "-");
  std::vector<fs::path> folders;
  std::error_code ignored;
  const auto pointers = llvm::map_to_vector(words, [](const std::string& word) { return word.c_str(); });
  if (const auto invocation = clang::createInvocation(pointers))
    for (const auto& entry : invocation->getHeaderSearchOpts().UserEntries)
      if (entry.Group != clang::frontend::Angled && entry.Group != clang::frontend::CXXSystem &&
          entry.Group != clang::frontend::CSystem)
        folders.push_back(fs::weakly_canonical(entry.Path, ignored));
  return folders;
}

bool is_standard_library(const fs::path& folder) { return llvm::is_contained(folder, "c++"); }

}  // namespace vcc::frontend
