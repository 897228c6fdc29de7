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

// Fails the launch with a vcc::Error, which gives the caller's file and line, unless `condition` holds.
inline void require(bool condition, const char* message, const char* file = __builtin_FILE(),
                    int line = __builtin_LINE()) {
  if (!condition) [[unlikely]]
    detail::vcc_fail_at(file, line, message);
}

}  // namespace vcc
