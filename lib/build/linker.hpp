// Gathers what a kernel reaches from all the files of a build into one module.
#pragma once

#include <memory>
#include <set>

#include "build/units.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace vcc::build {

struct LinkedKernel {
  std::unique_ptr<llvm::Module> module;
  std::map<std::string, std::string> sources;  // of every file that gave it a definition
};

// What linking would need, found from the lists of symbols alone.
struct Reach {
  std::set<const Unit*> units;
  std::set<const frontend::Symbol*> seen;
  std::vector<const frontend::Symbol*> shared;   // those that another file may define
  std::vector<const frontend::Symbol*> missing;  // those of the user's that none does
};

class Linker {
 public:
  // The units must outlive it.
  explicit Linker(const std::vector<const Unit*>& units);

  struct Defined {
    const Unit& unit;
    std::string_view symbol;
  };

  void add_reach(const Defined& root, Reach& reach) const;

  // Null if there is none.
  const Unit* definer_of(std::string_view symbol) const;

  // Throws Refused if a function or constant that it reaches has two different definitions.
  LinkedKernel link(const Unit& unit, const frontend::Kernel& kernel, llvm::LLVMContext& context) const;

  // Whether two definitions do the same.
  bool agree(const Defined& first, const Defined& second) const;

 private:
  LinkedKernel gather(const Defined& root, llvm::LLVMContext& context) const;
  std::uint64_t flattened_fingerprint(const Defined& definition) const;

  // One for each different definition. Files outside the program count only if none inside has one.
  std::map<std::string_view, std::vector<const Unit*>> definers_;
};

// "in a.cpp and in b.cpp", for two definitions.
std::string in_both(const Unit& first, const Unit& second);

}  // namespace vcc::build
