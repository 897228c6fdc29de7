// A failed assert or require is a vcc::Error on every device, so also in an original body.
//
// `require` throws, and so runs the body's destructors. Where that would end the program, as under a noexcept function,
// the body is left by a jump instead. So is it for `assert`, whose callers are compiled as if it could not throw.
#pragma once

#include <functional>

namespace vcc::detail {

// Throws vcc::Error if either fails on this thread during `body`, even if `body` catches that.
void call_catching_failures(const std::function<void()>& body);

}  // namespace vcc::detail
