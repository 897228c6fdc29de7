// A vendor's library, opened at run time and never closed.
#pragma once

#include <unistd.h>
#include <vcc/error.hpp>

#include <string>

#include "support/text.hpp"

namespace vcc::gpu {

class Library {
 public:
  // Throws vcc::Error, which ends with `remedy`.
  Library(const char* file, const char* remedy);

  // Throws vcc::Error.
  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(find(name));
  }

 private:
  void* find(const char* name) const;

  const char* file_;
  void* handle_;
};

// The process's one `Api`, or else the vcc::Error that making it threw. It is never destroyed. Its threads do not
// survive a fork, so a child of the process that made it is refused.
template <class Api>
Api& started(const char* name) {
  struct Attempt {
    Api* api = nullptr;
    std::string fault;
    pid_t process = getpid();
  };
  static const Attempt& attempt = *[] {
    auto* made = new Attempt;
    try {
      made->api = new Api;
    } catch (const Error& error) {
      made->fault = error.what();
    }
    return made;
  }();
  if (attempt.api == nullptr) throw Error(attempt.fault);
  if (attempt.process != getpid())
    throw Error(cat(name, " cannot be used after a fork from a process that has used it; fork first, or call exec"));
  return *attempt.api;
}

}  // namespace vcc::gpu
