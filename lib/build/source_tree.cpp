#include "build/source_tree.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>
#include <vcc/error.hpp>

#include <set>

#include "support/text.hpp"

namespace vcc::build {
namespace {

bool is_source(const fs::path& file) {
  return llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP", ".c"}, file.extension().string());
}

bool is_skipped(const fs::path& folder) {
  const std::string name = folder.filename();
  std::error_code ignored;
  return name.starts_with('.') || name == "vcc-out" || name == "CMakeFiles" ||
         fs::exists(folder / "meson-info", ignored) ||
         (fs::exists(folder / "CMakeCache.txt", ignored) && !fs::exists(folder / "CMakeLists.txt", ignored));
}

bool marks_a_kernel(const fs::path& header) {
  static const llvm::Regex mark(R"(\[\[([^]]*[^]_[:alnum:]])?device[^_[:alnum:]])");
  try {
    return mark.match(read_file(header).value_or(""));
  } catch (const Error&) {
    // If a source includes it, Clang says why it cannot be read.
    return false;
  }
}

}  // namespace

bool is_header(const fs::path& file) {
  return llvm::is_contained({".hpp", ".hh", ".hxx", ".h++", ".h"}, file.extension().string());
}

SourceTree scan_tree(const std::vector<fs::path>& paths) {
  SourceTree tree;
  std::set<fs::path> sources;
  std::set<fs::path> headers;
  for (const fs::path& given : paths) {
    std::error_code code;
    const fs::path path = fs::canonical(given, code);
    if (code) throw Error(cat("cannot read ", given.string(), ": ", code.message()));
    const fs::path root = fs::is_directory(path) ? path : path.parent_path();
    if (!llvm::is_contained(tree.roots, root)) tree.roots.push_back(root);
    if (root != path) {
      if (!is_source(path) && !is_header(path))
        throw Error(cat(given.string(), " is not a C++ source file or a folder"));
      sources.insert(path);
      continue;
    }
    for (auto entry = fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied);
         entry != fs::recursive_directory_iterator(); ++entry) {
      const fs::path& file = entry->path();
      if (entry->is_directory(code) && is_skipped(file)) entry.disable_recursion_pending();
      if (!entry->is_regular_file(code) || file.filename().string().starts_with('.')) continue;
      if (is_source(file)) sources.insert(fs::canonical(file));
      if (is_header(file) && marks_a_kernel(file)) headers.insert(fs::canonical(file));
    }
  }
  tree.sources.assign(sources.begin(), sources.end());
  tree.kernel_headers.assign(headers.begin(), headers.end());
  return tree;
}

std::vector<std::string> SourceTree::include_flags() const {
  std::vector<std::string> flags;
  for (const fs::path& root : roots) {
    if (fs::is_directory(root / "include")) flags.insert(flags.end(), {"-I", root / "include"});
    // Last in the search, so that a program called `array` there cannot hide <array>.
    flags.insert(flags.end(), {"-iquote", root, "-idirafter", root});
  }
  return flags;
}

}  // namespace vcc::build
