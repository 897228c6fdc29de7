// How failures reach the program.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <stdexcept>

namespace vcc {

// Every failure of the runtime or of a launch.
class VCC_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Error(const Error&) = default;
  Error& operator=(const Error&) = default;
  ~Error() override;
};

// Fails the launch with a vcc::Error unless `condition` holds.
inline void require(bool condition, const char* message) {
  if (!condition) [[unlikely]]
    detail::fail("%s", message);
}

}  // namespace vcc
