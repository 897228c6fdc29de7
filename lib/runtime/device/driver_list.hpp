// The drivers of this process: vcc's own, those of VCC_DRIVER_PATH, and those that the program has registered.
#pragma once

#include <vcc/driver.h>
#include <vcc/detail/builtins.hpp>

#include <string>
#include <vector>

namespace vcc::detail {

struct DriverEntry {
  const VccDriver* driver;  // null for a library that gave none
  std::string name;
  std::string fault;
};

// `native` comes first. Libraries are loaded at the first call that sees them named, and are never unloaded.
VCC_API std::vector<DriverEntry> list_drivers();

}  // namespace vcc::detail
