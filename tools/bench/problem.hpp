// The memory that all the contenders for one case share.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "case.hpp"

namespace bench {

// Its arrays are placed as the runtime places tensors, huge pages included, and every page has been touched.
class Problem {
 public:
  Problem(const Case& row, const Sizes& sizes);

  const Case& row() const { return row_; }
  const Sizes& sizes() const { return sizes_; }
  void* const* arguments() const { return arguments_.data(); }
  std::size_t bytes(std::size_t position) const { return arrays_[position].bytes(); }

  // Gives the outputs their first values, or else a pattern that no kernel computes.
  void reset_outputs();

  // Gives their first values to the outputs that the kernel also reads.
  void restore_inputs();

  // Takes what the outputs now hold as the right result.
  void keep_as_reference();

  // How the outputs differ from the reference, if by more than rounding.
  std::optional<std::string> difference() const;

 private:
  struct Array {
    const Operand* operand;
    std::size_t cells;
    std::shared_ptr<void> memory;
    std::vector<unsigned char> reference;
    std::vector<unsigned char> first_values;  // of an output that has a filler

    std::size_t bytes() const { return cells * operand->cell_size; }
    std::span<unsigned char> content() const { return {static_cast<unsigned char*>(memory.get()), bytes()}; }
  };

  void fill(std::size_t position);

  const Case& row_;
  Sizes sizes_;
  std::vector<Array> arrays_;
  std::vector<void*> arguments_;
};

}  // namespace bench
