#include "build/source_tree.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <vcc/error.hpp>

#include <deque>
#include <unordered_set>

#include "support/text.hpp"

namespace vcc::build {
namespace {

// Only directly under a root, since src/build may well hold sources.
bool is_named_as_build_folder(llvm::StringRef name) {
  return llvm::is_contained({"build", "_build", "builddir"}, name) || name.starts_with("build-") ||
         name.starts_with("cmake-build-") || name.starts_with("bazel-");
}

bool is_marked_as_build_folder(const std::vector<fs::directory_entry>& entries) {
  const auto holds = [&](std::string_view name) {
    return llvm::any_of(entries, [&](const fs::directory_entry& entry) {
      return llvm::StringRef(entry.path().native()).rsplit('/').second == llvm::StringRef(name);
    });
  };
  return holds("meson-info") || holds("CACHEDIR.TAG") || (holds("CMakeCache.txt") && !holds("CMakeLists.txt"));
}

class Walker {
 public:
  explicit Walker(SourceTree& tree) : tree_(tree) {}

  void add_file(const fs::path& path, const fs::path& real, bool named) {
    if (seen_.insert(real).second) (named || is_source(path) ? tree_.sources : tree_.headers).push_back(path);
  }

  // Symbolic links come last, so that a file keeps its own name.
  void walk(const fs::path& root) {
    enter(root, root, true);
    for (std::error_code code; !links_.empty(); links_.pop_front()) {
      const fs::path& link = links_.front();
      const fs::path real = fs::canonical(link, code);
      if (code || is_within(root, real)) continue;
      if (fs::is_directory(real, code)) enter(link, real, false);
      if (fs::is_regular_file(real, code) && (is_source(link) || is_header(link))) add_file(link, real, false);
    }
  }

 private:
  void enter(const fs::path& folder, const fs::path& real, bool is_root) {
    if (!seen_.insert(real).second) return;
    std::vector<fs::directory_entry> entries;
    std::error_code code;
    for (fs::directory_iterator entry(folder, code), end; !code && entry != end; entry.increment(code))
      entries.push_back(*entry);
    if (code && is_root) throw Error(cat("cannot read ", display_path(folder), ": ", code.message()));
    if (!is_root && is_marked_as_build_folder(entries)) return tree_.build_folders.push_back(folder);
    if (folder.filename() == "include") tree_.include_folders.push_back(folder);

    llvm::sort(entries, [](const auto& a, const auto& b) { return a.path().native() < b.path().native(); });
    for (const fs::directory_entry& entry : entries) {
      const fs::path& path = entry.path();
      const std::string name = path.filename();
      if (name.starts_with('.') || name == "vcc-out" || name == "CMakeFiles") continue;
      if (is_root && is_named_as_build_folder(name) && entry.is_directory(code)) {
        tree_.build_folders.push_back(path);
        seen_.insert(real / name);
      } else if (entry.is_symlink(code)) {
        links_.push_back(path);
      } else if (entry.is_directory(code)) {
        enter(path, real / name, false);
      } else if (entry.is_regular_file(code) && (is_source(path) || is_header(path))) {
        add_file(path, real / name, false);
      }
    }
  }

  SourceTree& tree_;
  std::unordered_set<std::string> seen_;
  std::deque<fs::path> links_;
};

}  // namespace

bool is_source(const fs::path& file) {
  return llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP", ".c"}, file.extension().string());
}

bool is_header(const fs::path& file) {
  return llvm::is_contained({".hpp", ".hh", ".hxx", ".h++", ".h"}, file.extension().string());
}

SourceTree scan_tree(const std::vector<fs::path>& paths) {
  SourceTree tree;
  Walker walker(tree);
  for (const fs::path& given : paths) {
    std::error_code code;
    const fs::path& path = tree.named.emplace_back(fs::canonical(given, code));
    if (code) throw Error(cat("cannot read ", given.string(), ": ", code.message()));
    const fs::path root = fs::is_directory(path) ? path : path.parent_path();
    if (!llvm::is_contained(tree.roots, root)) tree.roots.push_back(root);
    if (root == path) continue;
    if (!is_source(path) && !is_header(path)) throw Error(cat(given.string(), " is not a C++ source file or a folder"));
    walker.add_file(path, path, true);
  }
  for (const fs::path& root : tree.roots) {
    if (llvm::is_contained(tree.named, root)) walker.walk(root);
    const fs::path above = root.filename() == "src" ? root.parent_path() : root;
    for (const fs::path& folder : {root / "include", above / "include"})
      if (std::error_code ignored; fs::is_directory(folder, ignored)) tree.include_folders.push_back(folder);
  }
  for (std::vector<fs::path>* list : {&tree.sources, &tree.headers, &tree.include_folders}) {
    llvm::sort(*list, [](const fs::path& a, const fs::path& b) { return a.native() < b.native(); });
    list->erase(llvm::unique(*list), list->end());
  }
  return tree;
}

std::vector<std::string> SourceTree::include_flags(const fs::path& file) const {
  std::vector<fs::path> above;
  std::vector<std::string> others;
  for (const fs::path& folder : include_folders) {
    const std::string_view parent(folder.native().data(), folder.native().rfind('/') + 1);
    if (file.native().starts_with(parent) || llvm::is_contained(roots, folder.parent_path())) {
      above.push_back(folder);
    } else {
      others.push_back("-idirafter" + folder.string());
    }
  }
  llvm::sort(above, [](const fs::path& a, const fs::path& b) {
    return std::pair(b.native().size(), a) < std::pair(a.native().size(), b);
  });

  std::vector<std::string> flags;
  flags.reserve(include_folders.size() + 2 * roots.size());
  for (const fs::path& folder : above) flags.push_back("-I" + folder.string());
  // Last in the search, so that a program called `array` there cannot hide <array>.
  for (const fs::path& root : roots)
    flags.insert(flags.end(), {"-iquote" + root.string(), "-idirafter" + root.string()});
  llvm::append_range(flags, others);
  return flags;
}

}  // namespace vcc::build
