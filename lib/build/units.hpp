// The files that a build has chosen to parse, for one kind of processor.
#pragma once

#include "build/session.hpp"
#include "build/source_index.hpp"

namespace vcc::build {

struct Unit : frontend::Unit {
  Role role = Role::Member;
  bool reaches_a_kernel = false;  // if not, it was parsed for a helper, or on a guess
  std::string digest;             // of what the parse gave
};

class Units {
 public:
  Units(Session& session, const std::vector<Source>& sources, frontend::ParseOptions options);

  // Parses what can reach a kernel.
  void add_kernels();

  // Parses what may define these. False if there was nothing new to parse.
  bool add_definers(const std::vector<const frontend::Symbol*>& symbols, Search search, bool in_program);

  // The units with errors that were parsed for the sake of `symbol`, at their likeliest.
  std::vector<const Unit*> broken_definers(const frontend::Symbol& symbol);

  // In the order of the sources, however they were found.
  std::vector<const Unit*> all() const;

  std::size_t parsed_afresh() const { return parsed_afresh_; }

 private:
  bool add(const SourceNumbers& numbers);
  SourceNumbers defining(const frontend::Symbol& symbol, Search search, bool in_program);
  SourceIndex& index(bool reserve);

  Session& session_;
  const std::vector<Source>& sources_;
  frontend::ParseOptions options_;
  std::vector<fs::path> system_folders_;
  std::optional<SourceIndex> index_;
  std::optional<SourceIndex> reserve_index_;
  std::map<std::size_t, Unit> units_;
  std::set<std::tuple<std::string, bool, Search, bool>> sought_;
  std::size_t parsed_afresh_ = 0;
};

}  // namespace vcc::build
