// Which targets a program's kernels were built for, as far as the choice of a default device needs to know.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace vcc::detail {

// One artifact stands for all: the first that is embedded, or else the first of the first folder that has any.
VCC_API bool is_built_for(std::string_view target, const std::vector<fs::path>& folders);

}  // namespace vcc::detail
