// Writes a Form::Product, for the launches that it suits. The region stays, for the others.
//
//   for each chunk of rows:   in parallel, pack it;  with the first, the columns too, if several blocks of rows share
//   them
//                             in parallel, for each block of rows and each panel:
//                               pack the panel, unless that is done;  for each block of steps, for each tile: add them
#pragma once

#include "compiler/cpu/emission.hpp"

namespace vcc::compiler {

void emit_product(const Region& region, const Schedule& schedule, const Emission& emission);

}  // namespace vcc::compiler
