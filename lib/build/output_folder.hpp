// Brings a folder of artifacts up to date with one build.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "compiler/ir/diagnostic.hpp"
#include "edf/artifact.hpp"

namespace vcc::build {

// What one path of the folder is to hold.
struct PathContent {
  std::vector<edf::Entry> entries;
  std::vector<edf::Refusal> refusals;
};

struct FolderUpdate {
  std::map<fs::path, PathContent> paths;
  std::map<std::string, std::string> units;  // each file that the build speaks for, with its source error if any
  bool covers_all = false;                   // whether no other file is part of the program
};

struct FolderResult {
  std::vector<fs::path> files;        // each that holds something of this build's, or must be absent for it
  std::vector<Diagnostic> conflicts;  // with kernels that other builds put there, which stay
};

// Records from other files are kept, unless those files are gone. A file that vcc did not write is touched only if it
// stands at a kernel's own path, and one that would not change keeps its time.
FolderResult update_folder(const fs::path& folder, FolderUpdate update);

// One artifact. Its bytes do not depend on the order in which the kernels were found.
std::string encode_entries(std::vector<edf::Entry> entries);

// The paths of the files in `folder` that are named as artifacts or their refusals are, ending in ".bin".
std::set<fs::path> artifact_paths(const fs::path& folder);

// The same for what a user may name: an artifact, an output folder, one package of it, or a tree that holds vcc-out.
// Throws vcc::Error if there are none.
std::set<fs::path> find_artifacts(const fs::path& path);

}  // namespace vcc::build
