// Which cells of a buffer hold a value. Only queued work changes this for a device's buffer, so it follows the queue's
// order.
#pragma once

#include <vcc/detail/runtime.hpp>

#include <atomic>
#include <functional>
#include <vector>

namespace vcc::detail {

enum class Defined { None, Some, All };

class Contents {
 public:
  Contents(std::uint64_t bytes, Index cell_size) : bytes_(bytes), cell_size_(cell_size) {}

  // A kernel allocates in bytes, so the cells of its result get their size afterwards.
  Index cell_size() const { return cell_size_; }
  void set_cell_size(Index size) { cell_size_ = size; }

  // As to_buf reports it, padding aside.
  Defined defined() const { return defined_.load(std::memory_order_relaxed); }
  void set_defined(Defined state) { defined_.store(state, std::memory_order_relaxed); }

  // A byte for each cell, 1 where it holds a value. The second form makes the state Some.
  const std::vector<char>& mask() const { return mask_; }
  std::vector<char>& editable_mask();

  // A launch counts as defining all of its outputs. Where a checked kernel left cells unwritten, this has a byte for
  // each cell, 1 where it really holds a value. Otherwise it is empty.
  std::vector<char>& written() { return written_; }
  bool has_value(std::size_t cell) const;

  // The first comes before anything declares cells defined that may not be written.
  void start_tracking();
  void stop_tracking_if_full();

  // Before a copy changes which cells are defined. `move` does that copy on a byte for each cell of the two buffers.
  void track_copy(const Contents& from, const std::function<void(const char* from, char* to)>& move);

  // Whether it may have been written otherwise than its copies on other chips.
  bool is_unsure() const { return unsure_.load(std::memory_order_relaxed); }
  void set_unsure(bool unsure) { unsure_.store(unsure, std::memory_order_relaxed); }

 private:
  std::vector<char> filled() const;
  std::vector<char> cells_with_values() const;

  std::uint64_t bytes_;
  Index cell_size_;
  std::atomic<Defined> defined_{Defined::None};
  std::atomic<bool> unsure_{false};
  std::vector<char> mask_;
  std::vector<char> written_;
};

}  // namespace vcc::detail
