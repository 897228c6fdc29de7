// Artifacts as a C++ source file, for a program to link.
#pragma once

#include "build/output_folder.hpp"

namespace vcc::build {

// Throws vcc::Error if something else is there.
void check_embedding_place(const fs::path& file);

// The entries lose their absolute paths, so that a program is the same wherever it was built. A file that would not
// change keeps its time.
void write_embedding(const fs::path& file, const std::map<fs::path, PathContent>& paths, const fs::path& output,
                     const fs::path& root);

}  // namespace vcc::build
