// A mutex that is never copied into the child of a fork while another thread holds it.
#pragma once

#include <mutex>

namespace vcc {

class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  ~ForkSafeMutex();
};

// For a call into a vendor's library, which may fork to run a tool while this thread holds the runtime's locks. The
// runtime does not prepare for a fork that a thread makes within such a scope.
class MayRunTools {
 public:
  MayRunTools();
  MayRunTools(const MayRunTools&) = delete;
  MayRunTools& operator=(const MayRunTools&) = delete;
  ~MayRunTools();

  static bool on_this_thread();
};

}  // namespace vcc
