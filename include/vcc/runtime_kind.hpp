// What the host program allows the runtime to do.
#pragma once

#include <vcc/detail/builtins.hpp>

namespace vcc {

// Under every kind, a readback shows the tensor as it was when to_host was called.
enum class RuntimeKind {
  Sync = 0,   // a readback may put off its copy until the data is first touched
  Async = 1,  // a readback's copy is complete when its future is, and issuing work never waits for other work
  NoStd = 2   // no thread, artifact folder or cache: embedded kernels run on the calling thread
};

// One for the process. It holds for the work that is issued from then on.
VCC_API void set_runtime_kind(RuntimeKind kind);
VCC_API RuntimeKind runtime_kind();

}  // namespace vcc
