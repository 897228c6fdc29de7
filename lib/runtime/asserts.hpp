// A failed assert in a kernel is a vcc::Error on every device. In an original body it would abort the program.
#pragma once

#include <functional>

namespace vcc::detail {

// Throws vcc::Error if an assert fails on this thread during `body`. The frames of `body` are then abandoned without
// their destructors, which costs a kernel nothing: its tensors belong to its launch.
void call_catching_asserts(const std::function<void()>& body);

}  // namespace vcc::detail
