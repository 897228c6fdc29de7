// A kernel's signature, read from the JSON text that include/vcc/detail/signature.hpp writes.
#pragma once

#include <vcc/axis.hpp>
#include <vcc/detail/runtime.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "edf/element.hpp"
#include "edf/entry.hpp"
#include "layout/shape.hpp"

namespace vcc::edf {

using detail::Slot;
using AxisSizes = std::map<std::string, Index>;

struct AxisUse {
  std::string name;
  Index size = dynamic;
};

struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
  bool overlaps(const ByteRange& other) const {
    return size() != 0 && other.size() != 0 && begin < other.end && other.begin < end;
  }
};

// A View, an HbmTensor, a span or a pointer, wherever it is nested.
struct TensorUse {
  std::size_t parameter = 0;
  std::size_t first_slot = 0;
  std::vector<Field> fields;  // of a cell
  Index cell_size = 0;
  bool writable = false;
  bool is_view = false;
  bool is_span = false;  // or a pointer: a view of one axis of its own, whose stride is 1
  std::vector<AxisUse> axes;
  std::shared_ptr<const layout::Form> form;

  std::size_t extent_slot(std::size_t axis) const { return first_slot + 1 + axis; }
  std::size_t stride_count() const { return form->stride_count; }
  std::size_t stride_slot(std::size_t digit) const { return first_slot + 1 + axes.size() + digit; }
  std::size_t origin_slot(std::size_t axis) const { return stride_slot(stride_count()) + axis; }

  // Writes the sizes and strides of a tensor with no gaps, and returns its cells. Throws vcc::Error for a bad size.
  Index store_dense(const AxisSizes& sizes, std::span<Slot> slots) const;

  layout::Shape shape(std::span<const Slot> slots) const;

  // The indices of the cell at this offset from its address, or nothing for padding and gaps.
  std::optional<std::vector<Index>> coordinates(std::span<const Slot> slots, Index cell) const {
    return shape(slots).indices_of(cell);
  }

  // The number of cells from its first to its last.
  Index span(std::span<const Slot> slots) const;
  ByteRange bytes(std::span<const Slot> slots) const;
};

// A number, alone or in an array, a tuple or a plain value.
struct ScalarUse {
  std::size_t parameter = 0;
  std::size_t slot = 0;
  Element element = Element::Bool;
  std::optional<Field> field = {};  // in a plain value that begins at that slot

  // As a slot of its own would hold it, up to its size.
  Slot load(std::span<const Slot> row) const;
  void store(Slot value, std::span<Slot> row) const;
};

// The parameters, or the result.
struct SlotRow {
  std::vector<std::string> types;  // as a user would write them
  std::vector<TensorUse> tensors;
  std::vector<ScalarUse> scalars;
  std::vector<std::size_t> value_slots;  // of the scalars and the plain values
  std::vector<std::size_t> contexts;     // the slot of each one's chip. The next has the number of chips.
  std::size_t slots = 0;

  AxisSizes sizes_in(std::span<const Slot> row) const;
};

// An axis whose size no parameter's type fixes.
struct FreeAxis {
  std::string name;
  std::size_t slot = 0;
};

struct Signature {
  SlotRow parameters;
  SlotRow result;
  std::vector<FreeAxis> free_axes;       // in the order of first use
  AxisSizes fixed_axes;                  // the others
  std::vector<std::size_t> shape_slots;  // the sizes and strides of all the parameters

  // "void name(float a, View<float, m<N>> x) with N = 8". Parameter names are optional.
  std::string declaration(std::string_view name, const std::vector<std::string>& parameter_names = {}) const;
};

// The mapping that lists these axes in order.
std::shared_ptr<const layout::Form> plain_form(const std::vector<AxisUse>& axes);

// What code for this very shape may take for granted.
std::vector<Guard> shape_guards(const Signature& signature, std::span<const Slot> arguments);

// Throws vcc::Error on malformed text. It knows no field of a plain type, and names a span's axis by its position.
Signature parse_signature(std::string_view text);

// The same, with what the entry adds: those fields, and an axis "x.size" for a span `x`.
Signature signature_of(const Entry& entry);

// A parameter's name, or else its position from "1".
std::string parameter_key(const std::vector<std::string>& names, std::size_t parameter);

}  // namespace vcc::edf
