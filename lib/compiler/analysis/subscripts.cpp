#include "compiler/analysis/subscripts.hpp"

#include <llvm/Support/MathExtras.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

// dividend = quotient * stride + rest
struct Division {
  Formula quotient;
  Formula rest;
};

// The term that a division goes by: one with the most variables.
auto leading_term(const Formula& stride) {
  const auto term = std::ranges::max_element(stride.terms(), {}, [](const auto& each) { return each.first.size(); });
  return std::pair(term->first, static_cast<std::int64_t>(term->second));
}

Division divide(const Formula& dividend, const Formula& stride) {
  const auto [variables, size] = leading_term(stride);
  Formula quotient;
  for (const auto& [product, unsigned_factor] : dividend.terms()) {
    const auto factor = static_cast<std::int64_t>(unsigned_factor);
    if (!std::ranges::includes(product, variables) || (factor % size != 0 && !variables.empty())) continue;
    Formula::Product others;
    std::ranges::set_difference(product, variables, std::back_inserter(others));
    quotient = quotient + Formula::term(others, divideFloorSigned(factor + size / 2, size));
  }
  return {quotient, dividend - quotient * stride};
}

// What must hold of two iterations if they collide.
class Collision {
 public:
  Collision(Prover& prover, const Loop& loop, Facts known, bool may_assume)
      : prover_(prover), loop_(loop), known_(std::move(known)), may_assume_(may_assume) {}

  bool is_possible() const { return prover_.may_hold(known_, added_); }

  void add(const Formula& fact) {
    known_.push_back(fact);
    added_.push_back(fact);
  }

  void confine(const Formula& value, std::int64_t low, std::int64_t high) {
    add(value - low);
    add(-value + high);
    const std::vector<Formula> strides = strides_of(value);
    for (const bool assumes : {false, true}) {
      for (const Formula& stride : strides) {
        if ((assumes && !may_assume_) || !is_possible()) return;
        if (take_apart(value, stride, low, high, assumes)) return;
      }
    }
  }

 private:
  bool varies(unsigned number) const { return prover_.values().varies(number, loop_); }
  bool varies(const Formula& formula) const {
    return formula.mentions([&](unsigned number) { return varies(number); });
  }

  bool is_linear(const Formula& formula) const {
    return none_of(make_first_range(formula.terms()), [&](const Formula::Product& product) {
      return product.size() > 1 && any_of(product, [&](unsigned number) { return varies(number); });
    });
  }

  // How far the value moves with each of its variables, the simplest first.
  std::vector<Formula> strides_of(const Formula& value) const {
    std::vector<Formula> strides;
    for (const Formula::Product& product : make_first_range(value.terms())) {
      for (const unsigned number : product) {
        const std::optional<Formula> step = varies(number) ? value.step(number) : std::nullopt;
        if (!step || varies(*step)) continue;
        const Formula stride = leading_term(*step).second > 0 ? *step : -*step;
        if (!is_contained(strides, stride)) strides.push_back(stride);
      }
    }
    std::ranges::sort(strides, {}, [](const Formula& stride) {
      return std::pair(leading_term(stride).first.size(), leading_term(stride).second);
    });
    return strides;
  }

  // If the rest cannot make up for a whole stride, the quotient is 0.
  bool take_apart(const Formula& value, const Formula& stride, std::int64_t low, std::int64_t high, bool assumes) {
    const Division division = divide(value, stride);
    if (!is_linear(division.rest) || !varies(division.quotient) || (stride.constant() && !varies(division.rest)) ||
        !ExactValues::is_moderate(division.rest))
      return false;
    // A column such as n - 1 has lent a stride to the quotient.
    for (const std::int64_t shift : {0, 1, -1}) {
      const Formula rest = division.rest + stride * shift;
      if (prover_.establish(known_, {stride + rest - (high + 1), stride - rest + (low - 1)}, assumes)) {
        confine(division.quotient - shift, 0, 0);
        confine(rest, low, high);
        return true;
      }
    }
    return false;
  }

  Prover& prover_;
  const Loop& loop_;
  Facts known_;
  Facts added_;
  bool may_assume_;
};

}  // namespace

bool may_collide(Prover& prover, const Loop& loop, const Footprint& first, const Footprint& second, bool may_assume,
                 const std::optional<Formula>& pivot) {
  if (may_assume) {
    prover.limit_loops_around(first.block);
    prover.limit_loops_around(second.block);
  }
  prover.compare_trips_of(loop);
  Facts known = prover.facts_at(first.block);
  for (const Formula& fact : prover.facts_at(second.block)) known.push_back(prover.primed(fact));
  const Formula trip = prover.values().trip_of(loop);
  const Formula distance = first.address - prover.primed(second.address);
  if (!ExactValues::is_moderate(distance)) return true;
  for (const int side : {1, -1}) {
    for (const int later : {1, -1}) {
      Collision collision(prover, loop, known, may_assume);
      collision.add((prover.primed(trip) - trip) * later - 1);
      for (const Formula& each : {trip, prover.primed(trip)})
        if (pivot) collision.add((each - *pivot) * side - 1);
      collision.confine(distance, 1 - first.bytes, second.bytes - 1);
      if (collision.is_possible()) return true;
    }
    if (!pivot) break;
  }
  return false;
}

std::optional<Formula> guess_pivot(Prover& prover, const Loop& loop, const Footprint& write, const Footprint& other) {
  ExactValues& values = prover.values();
  const auto varies = [&](unsigned number) { return values.varies(number, loop); };
  const std::optional<Formula> stride = values.step(write.address, loop);
  if (!stride || *stride == Formula() || stride->mentions(varies) || values.step(other.address, loop) != Formula())
    return std::nullopt;
  const Formula ahead = (other.address - write.address).substituted([&](unsigned number) {
    return varies(number) ? Formula() : Formula::variable(number);
  });
  if (!ExactValues::is_moderate(ahead)) return std::nullopt;
  const std::int64_t sign = leading_term(*stride).second > 0 ? 1 : -1;
  return divide(ahead * sign, *stride * sign).quotient;
}

}  // namespace vcc::compiler
