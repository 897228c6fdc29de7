// A copy between two buffers, each on the host or on one device.
#pragma once

#include <vector>

#include "layout/copy_plan.hpp"
#include "runtime/memory/buffer.hpp"

namespace vcc::detail {

class Copy {
 public:
  explicit Copy(const Transfer& transfer);

  // The boxes count from the start of each buffer, and none is empty.
  Copy(Buffer& from, Buffer& to, std::vector<layout::Box> boxes);

  Index bytes() const { return cells_ * cell_size_; }

  // The values, and whether each cell has one. The first also copies the history.
  void perform() const;
  void move_cells() const;

 private:
  struct Side {
    Side(const Window& window, bool owns_padding);

    // The cells that one side of the boxes reaches. Their offsets then count from the first of those.
    Side(Buffer& owner, std::vector<layout::Box>& boxes, Index layout::Box::* start, Index layout::Dimension::* stride);

    BufferRef buffer;
    VccAddress address;
    bool whole;
    Index span = 0;  // cells from its first to its last
    std::uint64_t bytes;
    Index first_cell;

    void* pointer() const { return reinterpret_cast<void*>(address); }
    const Device* remote() const { return buffer.get()->remote_device(); }
    bool overlaps(const Side& other) const {
      return remote() == other.remote() && address < other.address + other.bytes && other.address < address + bytes;
    }
  };

  Allocation staged(const Side& side, bool with_content) const;
  bool is_one_run() const;
  bool copy_on_device() const;
  void copy_values() const;
  void copy_definedness() const;
  unsigned count_threads() const;

  Side from_;
  Side to_;
  Index cell_size_;
  unsigned threads_ = count_threads();
  std::vector<layout::Box> boxes_;
  Index cells_ = 0;
  std::vector<layout::Box> targets_;  // all of the target's cells, if the source has no value for some
};

// Copy::move_cells, for any boxes.
void copy_cells(Buffer& from, Buffer& to, std::vector<layout::Box> boxes);

// What skipped launches have to do with the data. `whole` says that nothing is left of the target's.
void copy_history(const Buffer& from, Buffer& to, bool whole);

}  // namespace vcc::detail
