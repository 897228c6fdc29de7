#include "tuning/shape.hpp"

#include <vcc/error.hpp>

namespace vcc::tuning {

Strides unusual_strides(const edf::Signature& signature, std::span<const edf::Slot> arguments) {
  const edf::AxisSizes sizes = signature.parameters.sizes_in(arguments);
  std::vector<edf::Slot> dense(arguments.size());
  Strides unusual;
  for (std::size_t position = 0; position < signature.parameters.tensors.size(); ++position) {
    const edf::TensorUse& tensor = signature.parameters.tensors[position];
    bool usual = true;
    try {
      tensor.store_dense(sizes, dense);
    } catch (const Error&) {
      usual = false;  // a view may have a size that no tensor of its mapping could
    }
    std::vector<Index> strides;
    for (std::size_t digit = 0; digit < tensor.stride_count(); ++digit) {
      strides.push_back(arguments[tensor.stride_slot(digit)].bits);
      usual &= strides.back() == dense[tensor.stride_slot(digit)].bits;
    }
    if (!usual) unusual[position] = std::move(strides);
  }
  return unusual;
}

}  // namespace vcc::tuning
