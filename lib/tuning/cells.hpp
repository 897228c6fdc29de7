// The data that variants are timed on, and how their outputs are compared.
#pragma once

#include "edf/signature.hpp"

namespace vcc::tuning {

// Floating-point cells get values near 1. Integers get small positive ones below `limit`, if there are such, so that
// they are likely to be good as indices and as divisors. Tags, and bytes that are in no field, are zero.
void make_up(std::span<const edf::Field> fields, Index cell_size, void* cells, Index count, Index limit);

// The smallest size of an axis of the launch, as a limit for make_up.
Index smallest_axis(const edf::SlotRow& row, std::span<const edf::Slot> arguments);

// Integers must be equal. Floating-point cells may differ by what reordered sums and fused operations explain. Only the
// fields count.
bool agree(std::span<const edf::Field> fields, Index cell_size, const void* reference, const void* other, Index count);

}  // namespace vcc::tuning
