// What sets a launch's tensors apart from freshly allocated ones of the same sizes.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "edf/signature.hpp"

namespace vcc::tuning {

// By position among the tensors.
using Strides = std::map<std::size_t, std::vector<Index>>;

Strides unusual_strides(const edf::Signature& signature, std::span<const edf::Slot> arguments);

}  // namespace vcc::tuning
