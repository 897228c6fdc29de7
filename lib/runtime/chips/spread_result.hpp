// Makes one tensor of those that a kernel has returned on each chip.
#pragma once

#include <span>
#include <vector>

#include "edf/signature.hpp"
#include "runtime/chips/spread.hpp"

namespace vcc::detail {

// It is spread along each axis on which it holds the same coordinates as an argument that is spread.
class SpreadResult {
 public:
  // Throws vcc::Error if that leaves it without a shape.
  SpreadResult(const edf::TensorUse& tensor, const edf::SlotRow& parameters, const Arguments& arguments, Index chips);

  struct Part {
    BufferRef buffer;
    std::span<const Slot> slots;
  };

  // Fills in the tensor's slots of `results`.
  BufferRef join(ChipGroup& chips, const std::vector<Part>& parts, std::span<Slot> results) const;

 private:
  const edf::TensorUse* tensor_;
  layout::Partition partition_;
  std::vector<Index> tags_;
};

}  // namespace vcc::detail
