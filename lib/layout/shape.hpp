// A mapping with its sizes and strides, for the code that knows them only at run time.
#pragma once

#include <vcc/detail/form.hpp>

#include <optional>
#include <string>
#include <vector>

namespace vcc::layout {

using detail::Form;

// "m<Row / 4, Col, Row % 4>"
std::string text_of(const Form& form);

// Throws vcc::Error if a tensor of this mapping cannot have these sizes.
void check_sizes(const Form& form, const Index* sizes, Index cell_size);

bool allows(const Form& form, const Index* sizes);

Index value_of(const detail::Quantity& quantity, const Index* sizes);

struct Shape {
  const Form& form;
  const Index* sizes;
  const Index* strides;  // null for those of a freshly allocated tensor

  Index stride(std::size_t digit) const;
  Index extent(std::size_t axis) const;

  // Of a freshly allocated tensor.
  Index cells() const { return value_of(form.cell_count, sizes); }
  bool has_dense_strides() const;

  // Whether some of those cells are padding or repeat others.
  bool has_spare_cells() const;

  // The cells from the first that it holds to the last. Throws vcc::Error if that overflows.
  Index span() const;

  // The indices of the cell at this offset, as a view takes them; or nothing for padding and gaps.
  std::optional<std::vector<Index>> indices_of(Index cell) const;
};

}  // namespace vcc::layout
