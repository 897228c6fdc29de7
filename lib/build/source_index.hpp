// Which sources are worth parsing, judged from their tokens and those of all that they include.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "build/sources.hpp"
#include "frontend/unit.hpp"

namespace vcc::build {

// Positions in the list of sources.
using SourceNumbers = std::set<std::size_t>;

// How hard to look for a definition. Each finds more, and parses more in vain.
enum class Search {
  Likely,     // the text looks like one
  Mentioned,  // a source has the name
  Possible,   // anything that it includes has the name, or could paste it together
};

class SourceIndex {
 public:
  // Reads `chosen` of the sources. It follows their includes into every folder but those of vcc and the C++ library.
  SourceIndex(const std::vector<Source>& sources, const SourceNumbers& chosen,
              const std::vector<fs::path>& system_folders, Inputs& inputs);

  // Those that mark or launch a kernel, or include a file that does.
  SourceNumbers reaching_kernels() const;

  // Those that may do so through `#include MACRO`.
  SourceNumbers hiding_includes() const;

  // Those that may define a symbol. If it already has a definition, those that may have another.
  SourceNumbers defining(const frontend::Symbol& symbol, Search search) const;

 private:
  struct File {
    fs::path path;
    frontend::TokenScan tokens;
    bool is_system = false;
    bool includes_vcc = false;
    std::vector<File*> includers = {};
    std::vector<std::size_t> sources = {};
  };
  using Files = std::vector<const File*>;

  File* open(const fs::path& path);
  std::vector<File*> resolve(const frontend::Include& include, const fs::path& beside);
  template <class Test>
  Files files_where(Test test) const;
  template <class Test>
  SourceNumbers including(Test test) const;
  static Files with_includers(Files files);
  static SourceNumbers sources_among(const Files& files);
  Files likely_definers(const frontend::Symbol& symbol) const;

  Inputs& inputs_;
  std::vector<fs::path> system_folders_;
  std::deque<File> files_;
  std::unordered_map<std::string, File*> by_path_;  // null if it cannot be read
  std::unordered_map<std::string, fs::path> real_folders_;
  std::unordered_map<frontend::Word, Files> definers_;
};

}  // namespace vcc::build
