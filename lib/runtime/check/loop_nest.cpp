#include "runtime/check/loop_nest.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace vcc::detail {

std::string LoopNest::Loop::describe(Moment moment) const {
  const auto after = std::ranges::upper_bound(landmarks, moment, {}, &std::pair<Moment, Index>::first);
  const auto [since, first] = after == landmarks.begin() ? std::pair{start, Index{0}} : after[-1];
  const Index last = after == landmarks.end() ? iteration : after->second - 1;
  Index rest = std::min(first + static_cast<Index>(moment - since), last);
  std::vector<std::string> indices(static_cast<std::size_t>(rank));
  for (std::size_t axis = indices.size(); axis-- != 0; rest /= counts[axis]) indices[axis] = cat(rest % counts[axis]);
  return rank == 1 ? indices.front() : cat('(', join(indices, ", "), ')');
}

void LoopNest::enter(Loop loop) {
  loop.start = loop.current = now_ + 1;
  loops_.push_back(std::move(loop));
}

void LoopNest::next() {
  Loop& loop = loops_.back();
  ++loop.iteration;
  if (now_++ != loop.current && loop.iteration != 0) loop.landmarks.emplace_back(now_, loop.iteration);
  loop.current = now_;
}

}  // namespace vcc::detail
