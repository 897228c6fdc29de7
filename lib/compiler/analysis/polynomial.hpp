// A sum of products of variables, with factors modulo 2^64.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <map>
#include <optional>

namespace vcc::compiler {

template <class Variable>
class PolynomialOf {
 public:
  using Product = llvm::SmallVector<Variable, 2>;  // sorted

  explicit PolynomialOf(std::int64_t constant = 0) { add({}, static_cast<std::uint64_t>(constant)); }
  static PolynomialOf variable(Variable value) { return term({value}, 1); }

  static PolynomialOf term(const Product& product, std::int64_t factor) {
    PolynomialOf result;
    result.add(product, static_cast<std::uint64_t>(factor));
    return result;
  }

  PolynomialOf operator+(const PolynomialOf& other) const {
    PolynomialOf sum = *this;
    for (const auto& [product, factor] : other.terms_) sum.add(product, factor);
    return sum;
  }

  PolynomialOf operator*(const PolynomialOf& other) const {
    PolynomialOf result;
    for (const auto& [left, left_factor] : terms_) {
      for (const auto& [right, right_factor] : other.terms_) {
        Product product;
        std::ranges::merge(left, right, std::back_inserter(product));
        result.add(product, left_factor * right_factor);
      }
    }
    return result;
  }

  PolynomialOf operator-() const { return *this * PolynomialOf(-1); }
  PolynomialOf operator-(const PolynomialOf& other) const { return *this + -other; }
  PolynomialOf operator+(std::int64_t number) const { return *this + PolynomialOf(number); }
  PolynomialOf operator-(std::int64_t number) const { return *this - PolynomialOf(number); }
  PolynomialOf operator*(std::int64_t number) const { return *this * PolynomialOf(number); }
  bool operator<(const PolynomialOf& other) const { return terms_ < other.terms_; }
  bool operator==(const PolynomialOf& other) const = default;

  // Each product with its factor, in the order of the variables.
  const std::map<Product, std::uint64_t>& terms() const { return terms_; }

  PolynomialOf substituted(llvm::function_ref<PolynomialOf(Variable)> replacement) const {
    PolynomialOf sum;
    for (const auto& [product, factor] : terms_) {
      PolynomialOf part(static_cast<std::int64_t>(factor));
      for (const Variable each : product) part = part * replacement(each);
      sum = sum + part;
    }
    return sum;
  }

  std::optional<std::int64_t> constant() const {
    if (terms_.empty()) return 0;
    if (terms_.size() > 1 || !terms_.begin()->first.empty()) return std::nullopt;
    return static_cast<std::int64_t>(terms_.begin()->second);
  }

  PolynomialOf without_constant() const {
    PolynomialOf rest = *this;
    rest.terms_.erase(Product());
    return rest;
  }

  // Its products and their variables.
  std::size_t size() const {
    std::size_t count = terms_.size();
    for (const auto& [product, factor] : terms_) count += product.size();
    return count;
  }

  bool mentions(llvm::function_ref<bool(Variable)> wanted) const {
    return llvm::any_of(llvm::make_first_range(terms_),
                        [&](const Product& product) { return llvm::any_of(product, wanted); });
  }

  // What it grows by when `along` grows by 1. Nothing if that depends on `along`.
  std::optional<PolynomialOf> step(Variable along) const {
    PolynomialOf growth;
    for (const auto& [product, factor] : terms_) {
      Product others = product;
      llvm::erase(others, along);
      if (others.size() + 1 < product.size()) return std::nullopt;
      if (others.size() < product.size()) growth.add(others, factor);
    }
    return growth;
  }

 private:
  void add(const Product& product, std::uint64_t factor) {
    std::uint64_t& sum = terms_[product];
    sum += factor;
    if (sum == 0) terms_.erase(product);
  }

  std::map<Product, std::uint64_t> terms_;
};

}  // namespace vcc::compiler
