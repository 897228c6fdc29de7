// Keeps the ranks of a context in step. Before any data moves they compare what they are doing, so that an error or a
// missing call on one of them is an error on all, and never a hang.
#pragma once

#include <vcc/detail/ranks.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace vcc::detail {

class RankLink {
 public:
  explicit RankLink(std::unique_ptr<Ranks> ranks);

  int rank() const { return rank_; }
  int count() const { return count_; }
  bool leads_machine() const { return leads_machine_; }

  // Runs `work`, and returns the bits that it gave on any rank. If it threw on one, this throws on all. If another rank
  // is at another operation, this and every later call throws.
  // The bit `inputs_differ` says that the ranks gave different `inputs`.
  unsigned together(const std::string& operation, const std::function<unsigned()>& work, std::uint64_t inputs = 0);
  static constexpr unsigned inputs_differ = 1U << 31;

  // In place of together(), for work that has failed here, and whose error this rank has already thrown.
  void report(const std::string& operation, const std::string& error);

  // Only just after together() has returned.
  Ranks& ranks() { return *ranks_; }

  // One after another, by rank. Each has as many.
  template <class T>
  std::vector<T> from_each(const std::vector<T>& own) {
    std::vector<T> all(own.size() * static_cast<std::size_t>(count_));
    ranks_->all_gather(own.data(), all.data(), static_cast<int>(own.size() * sizeof(T)));
    return all;
  }

  void leave() noexcept;

 private:
  std::string text_of(int rank, const std::string& own);

  std::unique_ptr<Ranks> ranks_;
  int rank_;
  int count_;
  bool leads_machine_;
  std::string breach_;  // why no more can be done
};

}  // namespace vcc::detail
