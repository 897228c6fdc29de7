// LLVM's command-line options, for the length of a scope.
#pragma once

#include <llvm/Support/CommandLine.h>

#include <stdexcept>

namespace vcc::compiler {

// LLVM has no other way to say some things. The next task of this process may be for another target.
class ScopedOptions {
 public:
  ScopedOptions(std::initializer_list<std::pair<const char*, const char*>> settings) {
    for (const auto& [name, value] : settings) {
      llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
      if (option == nullptr || option->addOccurrence(0, name, value))
        throw std::logic_error(std::string("LLVM has no option ") + name);
      options_.push_back(option);
    }
  }
  ScopedOptions(const ScopedOptions&) = delete;
  ScopedOptions& operator=(const ScopedOptions&) = delete;
  ~ScopedOptions() {
    for (llvm::cl::Option* option : options_) option->reset();
  }

 private:
  llvm::SmallVector<llvm::cl::Option*> options_;
};

// For a device that has no library to divide or convert integers of over 64 bits.
inline ScopedOptions without_wide_helpers() {
  return {{"expand-div-rem-bits", "64"}, {"expand-fp-convert-bits", "64"}};
}

}  // namespace vcc::compiler
