#include "runtime/tune/disagreement.hpp"

#include "support/text.hpp"

namespace vcc::detail {

std::optional<Disagreement> find_disagreement(const Program& program, const Settings& settings,
                                              const std::vector<Code>& contenders, const tuning::Verdict& verdict) {
  if (verdict.wrong.empty() || program.depends_on_order().value_or(false)) return std::nullopt;
  std::vector<std::string> names;
  names.reserve(verdict.wrong.size());
  for (const std::size_t wrong : verdict.wrong) names.push_back(cat('\'', contenders[wrong].variant().name, '\''));
  const std::string message =
      cat(names.size() == 1 ? "the variant " : "the variants ", join(names, ", "), " of ", program.name(),
          " gave another result than '", contenders.front().variant().name,
          "'. Unless the kernel has a race, which `vcc build --check` finds, or a reduction whose order shows, vcc has "
          "miscompiled one of them; compare with VCC_DEVICE=cpu");
  // An artifact of the first release does not say whether its atomics are the cause.
  return Disagreement{message, settings.fallback == Fallback::Error && program.depends_on_order().has_value()};
}

}  // namespace vcc::detail
