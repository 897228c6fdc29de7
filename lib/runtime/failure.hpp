// A failed assert or require is a vcc::Error on every device. In an original body the one would abort the program, and
// so would the other, as an exception, under a noexcept function. So both leave by a jump, as compiled code does.
#pragma once

#include <functional>

namespace vcc::detail {

// Throws vcc::Error if either fails on this thread during `body`. The frames of `body` are then abandoned without their
// destructors, which costs a kernel nothing: its tensors belong to its launch.
void call_catching_failures(const std::function<void()>& body);

}  // namespace vcc::detail
