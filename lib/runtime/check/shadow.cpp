#include "runtime/check/shadow.hpp"

#include <algorithm>
#include <bit>

namespace vcc::detail {
namespace {

// Each value becomes 2^split of them.
template <class T>
void refine(Zeroed<T>& values, std::size_t old_count, std::size_t count, unsigned split) {
  if (!values) return;
  Zeroed<T> finer;
  const T* from = values.get(old_count);
  T* to = finer.get(count);
  for (std::size_t i = 0; i < count; ++i) to[i] = from[i >> split];
  values = std::move(finer);
}

}  // namespace

std::pair<std::size_t, std::size_t> Shadow::grains_of(std::uint64_t address, std::uint64_t bytes) {
  const std::uint64_t offset = address - begin_;
  if (const auto needed = static_cast<unsigned>(std::countr_zero(offset | bytes)); needed < shift_) {
    const std::size_t old_count = grains();
    const unsigned split = shift_ - needed;
    shift_ = needed;
    for (Zeroed<Record>& records : records_) refine(records, old_count, grains(), split);
    refine(written_, old_count, grains(), split);
  }
  return {offset >> shift_, (offset + bytes) >> shift_};
}

std::optional<Shadow::Race> Shadow::touch(std::uint64_t address, std::uint64_t bytes, const edf::CheckSite& site,
                                          const LoopNest& loops) {
  if (loops.depth() <= birth_.value_or(0)) return std::nullopt;
  const bool writes = (site.touch & edf::CheckSite::Writes) != 0;
  const Kind own = (site.touch & edf::CheckSite::Atomic) != 0 ? Atomic : writes ? Write : Read;
  const auto [first, end] = grains_of(address, bytes);
  const auto parallel = [&](Record record) {
    return loops.parallel_with(record.moment, is_variable(), birth_.value_or(0));
  };

  for (const Kind kind : {Write, Read, Atomic}) {
    const bool conflicts = kind == Write || (kind == Read ? writes : own != Atomic);
    if (!conflicts || !records_[kind]) continue;
    const Record* records = records_[kind].get(grains());
    for (std::size_t grain = first; grain < end; ++grain)
      if (const LoopNest::Loop* loop = parallel(records[grain]))
        return Race{loop, records[grain], begin_ + (grain << shift_)};
  }
  // One record of each kind is enough. If it is parallel with this access, it also is with any later one that this
  // is parallel with, so it stays. If not, this access stands for it in the same way.
  Record* records = records_[own].get(grains());
  for (std::size_t grain = first; grain < end; ++grain)
    if (parallel(records[grain]) == nullptr) records[grain] = {loops.now(), static_cast<std::uint64_t>(site.number)};
  return std::nullopt;
}

void Shadow::mark_written(std::uint64_t address, std::uint64_t bytes) {
  const auto [first, end] = grains_of(address, bytes);
  std::fill_n(written_.get(grains()) + first, end - first, 1);
}

std::optional<std::uint64_t> Shadow::first_unwritten(std::uint64_t address, std::uint64_t bytes) {
  const auto [first, end] = grains_of(address, bytes);
  const char* written = written_.get(grains());
  for (std::size_t grain = first; grain < end; ++grain)
    if (written[grain] == 0) return begin_ + (grain << shift_);
  return std::nullopt;
}

}  // namespace vcc::detail
