#include "compiler/ir/region_copy.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace vcc::compiler {

using namespace llvm;

RegionCopy::RegionCopy(const Region& original) {
  // Without the other regions' bodies, or a kernel of many would take quadratic time.
  SmallPtrSet<const GlobalValue*, 16> left_out;
  for (const Region& other : Region::in(*original.call().getFunction())) {
    if (&other.call() == &original.call()) continue;
    left_out.insert_range(other.functions());
    for (const Region& inner : all_regions(other.body())) left_out.insert_range(inner.functions());
  }
  ValueToValueMapTy map;
  module = CloneModule(*original.call().getModule(), map,
                       [&](const GlobalValue* global) { return !left_out.contains(global); });
  region = Region(cast<CallInst>(map[&original.call()]));
}

}  // namespace vcc::compiler
