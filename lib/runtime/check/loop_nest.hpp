// The parallel loops that a checked kernel is in. Their iterations run one by one, and each starts a new moment; the
// moment of an earlier access then says whether it could have come at the same time as this one.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <array>
#include <string>
#include <vector>

namespace vcc::detail {

// 0 is before any loop.
using Moment = std::uint64_t;

class LoopNest {
 public:
  struct Loop {
    const char* location;
    bool in_order;
    int rank;
    std::array<Index, 3> counts;
    Moment start = 0;
    Moment current = 0;  // when the running iteration began
    Index iteration = -1;
    // The iterations that did not begin right after the one before, since that had loops of its own.
    std::vector<std::pair<Moment, Index>> landmarks = {};

    // "3" or "(0, 3)": the iteration that was running at `moment`.
    std::string describe(Moment moment) const;
  };

  void enter(Loop loop);
  void next();
  void leave() { loops_.pop_back(); }

  Moment now() const { return now_; }
  std::size_t depth() const { return loops_.size(); }

  // The loop of which `moment` was in an earlier iteration, or null. For a variable, `born_at` is the depth that it was
  // born at: the loops around that each gave it a new life.
  const Loop* parallel_with(Moment moment, bool is_variable, std::size_t born_at) const {
    for (std::size_t level = loops_.size(); level-- > born_at;) {
      const Loop& loop = loops_[level];
      if (moment >= loop.start) return moment >= loop.current || (is_variable && loop.in_order) ? nullptr : &loop;
    }
    return nullptr;
  }

 private:
  std::vector<Loop> loops_;
  Moment now_ = 0;
};

}  // namespace vcc::detail
