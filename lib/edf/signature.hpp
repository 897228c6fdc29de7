// A kernel's signature, read from the JSON text that include/vcc/detail/signature.hpp writes.
#pragma once

#include <vcc/axis.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace vcc::edf {

struct AxisUse {
  std::string name;
  Index size = dynamic;
};

// A View or an HbmTensor, wherever it is nested.
struct TensorUse {
  std::size_t parameter = 0;
  std::size_t first_slot = 0;
  Index cell_size = 0;
  bool writable = false;
  bool is_view = false;
  std::vector<AxisUse> axes;

  std::size_t extent_slot(std::size_t axis) const { return first_slot + 1 + axis; }
  std::size_t stride_slot(std::size_t axis) const { return first_slot + 1 + axes.size() + axis; }
};

// The parameters, or the result.
struct SlotRow {
  std::vector<std::string> types;  // as a user would write them
  std::vector<TensorUse> tensors;
  std::size_t slots = 0;
};

struct Signature {
  SlotRow parameters;
  SlotRow result;

  // "void name(float a, View<float, m<N>> x)". Parameter names are optional.
  std::string declaration(std::string_view name, const std::vector<std::string>& parameter_names = {}) const;
};

// Throws vcc::Error on malformed text.
Signature parse_signature(std::string_view text);

}  // namespace vcc::edf
