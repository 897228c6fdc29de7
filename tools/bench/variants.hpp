// What an artifact offers a device.
#pragma once

#include <string>
#include <vector>

#include "case.hpp"

namespace bench {

// Those of the image that `device` would load from `folder`, the default first. Throws vcc::Error if there is none.
std::vector<std::string> variant_names(const std::string& folder, const Case& row, Group group,
                                       const std::string& device);

}  // namespace bench
