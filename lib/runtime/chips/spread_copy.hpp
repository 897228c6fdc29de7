// A copy from or to a tensor of several chips.
#pragma once

#include <string>
#include <vector>

#include "runtime/chips/group.hpp"
#include "runtime/chips/spread.hpp"

namespace vcc::detail {

class SpreadCopy {
 public:
  // One that is not queued comes from the host, and involves no other rank.
  SpreadCopy(const Transfer& transfer, bool is_queued);

  Index bytes() const { return cells_ * to_.buffer.get()->cell_size(); }

  // The chips whose ranks take part, if any do.
  const ChipGroup* ranks() const { return ranks_; }

  void perform();

 private:
  // One piece, on its way to one chip, or to one rank's host.
  struct Move {
    Index sender;
    Index receiver;
    std::pair<Index, Index> piece;
    BufferRef message = {};
  };

  void route();
  Buffer* source_on(Index sender) const;
  Buffer* target_on(Index receiver) const;
  unsigned prepare_messages();
  void check_copies(bool unsure) const;
  void exchange(bool masks);
  void write_targets() const;

  SpreadWindow from_;
  SpreadWindow to_;
  layout::Pieces pieces_;
  Index cells_ = 0;
  bool covers_target_;
  bool keeps_copies_ = false;  // each chip copies from its own copy to its own
  const ChipGroup* ranks_ = nullptr;
  std::string operation_;
  std::vector<Move> moves_;
};

}  // namespace vcc::detail
