// The files that a build may parse, each with its flags.
#pragma once

#include <optional>

#include "build/inputs.hpp"
#include "build/source_tree.hpp"
#include "frontend/host_flags.hpp"

namespace vcc::build {

enum class Role {
  Member,    // its kernels are built
  Peer,      // part of the program, but another build has its kernels
  Unlisted,  // in the tree but not in the compile database: its kernels are built if it parses
  Reserve,   // outside the tree: read only for a definition that no other file has
};

inline bool is_in_program(Role role) { return role == Role::Member || role == Role::Peer; }

// What the user asked to build.
struct Selection {
  SourceTree tree;
  std::vector<std::string> flags;  // for every file, after its own
  fs::path folder;                 // that those are relative to

  std::vector<fs::path> databases;  // the first that lists a file of the tree counts
  bool database_is_named = false;   // then it counts whatever it lists
  bool whole_database = false;      // its files are members, wherever they are

  // Files that list object files, one a line. The members and peers are then the commands that make those.
  fs::path objects;
  fs::path peer_objects;

  // The only member. Any other file has this role at best, and these flags unless a database has its own.
  std::optional<frontend::Command> only;
  Role others = Role::Reserve;
};

struct Source {
  frontend::Command command;
  Role role = Role::Member;
  bool if_not_included = false;  // a header with kernels, which may rely on what its includer says first
};

struct SourceList {
  std::vector<Source> sources;
  fs::path database;
  std::vector<fs::path> rival_databases;  // from other build folders
};

// Leaves out `ignored`, which the build itself writes. Throws vcc::Error for a bad database or response file.
SourceList list_sources(const Selection& selection, const fs::path& ignored, Inputs& inputs);

}  // namespace vcc::build
