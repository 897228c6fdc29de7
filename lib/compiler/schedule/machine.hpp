// The table of machines lies in lib/edf, since the drivers read it too.
#pragma once

#include "edf/machine.hpp"

namespace vcc::compiler {

using edf::Architecture;
using edf::Feature;
using edf::Machine;

}  // namespace vcc::compiler
