// What the host program allows the runtime to do.
#pragma once

#include <vcc/detail/builtins.hpp>

namespace vcc {

// Under every kind, a readback shows the tensor as it was when to_host was called.
enum class RuntimeKind {
  Sync = 0,   // a thread that issues work far ahead of the device stops to help with it
  Async = 1,  // it never does, so that an event loop can issue work and await it
  NoStd = 2   // no thread, artifact folder or cache: embedded kernels run on the calling thread
};

// One for the process. It holds for the work that is issued from then on.
VCC_API void set_runtime_kind(RuntimeKind kind);
VCC_API RuntimeKind runtime_kind();

}  // namespace vcc
