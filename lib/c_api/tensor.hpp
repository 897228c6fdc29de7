// A tensor whose type is known only at run time.
#pragma once

#include "c_api/cells.hpp"
#include "c_api/context.hpp"

namespace vcc::c_api {

struct Tensor {
  // Over `buffer`, with the sizes and strides that `slots` give it.
  static Tensor from(const SharedContext& context, const edf::TensorUse& use, const Cell& cell, bool is_plain,
                     std::span<const edf::Slot> slots, detail::BufferRef buffer);

  detail::Window window() const;
  // Waits for the copy.
  Tensor duplicate() const;

  SharedContext context;
  std::shared_ptr<const layout::Form> form;
  Cell cell;
  bool is_plain;
  std::vector<Index> sizes;
  std::vector<Index> strides;  // in cells, one for each digit
  detail::BufferRef buffer = {};
  bool is_read_only = false;
};

// It still lacks its buffer. Its axes have the names of `like`, or else their numbers.
Tensor plain_tensor(const SharedContext& context, const VccArray& array, const layout::Form* like = nullptr);

// Such a tensor over the array's own cells, which are on that context's device, or with null, on the host.
Tensor borrowed(Tensor tensor, const VccArray& array, detail::ContextState* device, bool is_written);

}  // namespace vcc::c_api

struct VccTensor {
  explicit VccTensor(vcc::c_api::Tensor given);

  // With the device's address.
  VccArray array() const;

  vcc::c_api::Tensor cells;
  std::vector<vcc::Index> byte_strides;
};
