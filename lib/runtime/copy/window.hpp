// Questions about a tensor whose type is erased.
#pragma once

#include "layout/shape.hpp"
#include "runtime/memory/buffer.hpp"

namespace vcc::detail {

inline layout::Shape shape_of(const Window& window) { return {*window.form, window.sizes, window.strides}; }

// Whether it is all of its buffer, laid out as a fresh tensor would be.
bool is_whole(const Window& window);

}  // namespace vcc::detail
