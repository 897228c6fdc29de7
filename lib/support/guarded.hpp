// Exceptions must not cross the C interface of a driver.
#pragma once

#include <vcc/driver.h>

#include <cstdio>
#include <exception>

namespace vcc {

inline VccStatus failed(VccMessage* why, const char* text) {
  std::snprintf(why->text, sizeof why->text, "%s", text);
  return VCC_FAILED;
}

template <class Work>
VccStatus guarded(VccMessage* why, Work work) noexcept {
  try {
    work();
    return VCC_OK;
  } catch (const std::exception& error) {
    return failed(why, error.what());
  }
}

}  // namespace vcc
