#include <vcc/npu_desc.hpp>

#include "support/text.hpp"

namespace vcc {

std::string NpuDesc::name() const {
  if (first_core == 0 && cores == 0) return cat(driver, ':', chip);
  return cat(driver, ':', chip, '/', first_core, '-', cores == 0 ? "" : cat(first_core + (cores - 1ULL)));
}

detail::ContextState* detail::open_context(const NpuDesc* chips, std::size_t count) {
  if (count == 0) throw Error("a context needs at least one chip");
  std::string names = chips[0].name();
  for (std::size_t i = 1; i < count; ++i) names += ',' + chips[i].name();
  return open_context(names);
}

}  // namespace vcc
