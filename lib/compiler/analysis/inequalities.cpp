#include "compiler/analysis/inequalities.hpp"

#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::size_t most_rows = 1000;

using Factors = SmallVector<std::int64_t, 16>;

// Leaving a row out is always safe, so that is what an overflow does.
class System {
 public:
  bool is_contradictory() const { return is_contradictory_; }

  void add(Factors factors, std::int64_t constant) {
    if (is_contained(factors, INT64_MIN)) return;
    const std::int64_t divisor =
        std::reduce(factors.begin(), factors.end(), std::int64_t{0}, std::gcd<std::int64_t, std::int64_t>);
    if (divisor == 0) {
      is_contradictory_ |= constant < 0;
      return;
    }
    for (std::int64_t& factor : factors) factor /= divisor;
    constant = divideFloorSigned(constant, divisor);
    const auto [row, is_new] = rows_.try_emplace(std::move(factors), constant);
    row->second = std::min(row->second, constant);
  }

  // False when no variable is left, or the rows have grown too many.
  bool eliminate_one() {
    if (rows_.empty() || rows_.size() > most_rows) return false;
    std::size_t best = 0;
    for (std::size_t variable = 1; variable < rows_.begin()->first.size(); ++variable)
      if (cost_of(variable) < cost_of(best)) best = variable;

    const Factors* equation = equation_for(best);
    System rest;
    for (const auto& [lower, constant] : rows_) {
      if (lower[best] == 0) rest.add(lower, constant);
      if (lower[best] <= 0) continue;
      for (const auto& upper : rows_)
        if (upper.first[best] < 0 && (equation == nullptr || &lower == equation || upper.first == negated(*equation)))
          rest.add_sum({lower, constant}, -upper.first[best], upper, lower[best]);
    }
    *this = std::move(rest);
    return true;
  }

 private:
  using Row = std::pair<const Factors, std::int64_t>;

  static Factors negated(Factors factors) {
    for (std::int64_t& factor : factors) factor = -factor;
    return factors;
  }

  // A row with the factor 1 for this variable, whose negation is a row too.
  const Factors* equation_for(std::size_t variable) const {
    for (const auto& [factors, constant] : rows_) {
      const auto opposite = factors[variable] == 1 ? rows_.find(negated(factors)) : rows_.end();
      if (opposite != rows_.end() && constant != INT64_MIN && opposite->second == -constant) return &factors;
    }
    return nullptr;
  }

  // No integer solution is gained where all the factors on one side are 1, so such variables go first.
  std::pair<int, std::size_t> cost_of(std::size_t variable) const {
    std::array<std::size_t, 2> counts{};
    std::array<bool, 2> has_large{};
    for (const Factors& factors : make_first_range(rows_)) {
      if (factors[variable] == 0) continue;
      ++counts[factors[variable] < 0 ? 1 : 0];
      has_large[factors[variable] < 0 ? 1 : 0] |= std::abs(factors[variable]) > 1;
    }
    if (counts[0] + counts[1] == 0) return {3, 0};
    if (equation_for(variable) != nullptr) return {0, 0};
    return {has_large[0] && has_large[1] ? 2 : 1, counts[0] * counts[1]};
  }

  void add_sum(const Row& left, std::int64_t left_times, const Row& right, std::int64_t right_times) {
    const std::int64_t common = std::gcd(left_times, right_times);
    bool overflows = false;
    const auto combine = [&](std::int64_t first, std::int64_t second) {
      overflows = overflows || MulOverflow(first, left_times / common, first) != 0 ||
                  MulOverflow(second, right_times / common, second) != 0 || AddOverflow(first, second, first) != 0;
      return first;
    };
    Factors factors;
    for (const auto& [first, second] : zip(left.first, right.first)) factors.push_back(combine(first, second));
    const std::int64_t constant = combine(left.second, right.second);
    if (!overflows) add(std::move(factors), constant);
  }

  std::map<Factors, std::int64_t> rows_;  // factors . variables + constant >= 0
  bool is_contradictory_ = false;
};

}  // namespace

bool may_hold(ArrayRef<Formula> facts) {
  std::map<Formula::Product, std::size_t> columns;
  for (const Formula& fact : facts)
    for (const Formula::Product& product : make_first_range(fact.terms()))
      if (!product.empty()) columns.try_emplace(product, columns.size());

  System system;
  for (const Formula& fact : facts) {
    Factors factors(columns.size());
    std::int64_t constant = 0;
    for (const auto& [product, factor] : fact.terms())
      (product.empty() ? constant : factors[columns.at(product)]) = static_cast<std::int64_t>(factor);
    system.add(std::move(factors), constant);
  }
  while (!system.is_contradictory())
    if (!system.eliminate_one()) return true;
  return false;
}

}  // namespace vcc::compiler
