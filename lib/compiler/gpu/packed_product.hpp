// A product that is no single loop over two operands, such as a convolution or one on a triangle, first has its
// operands packed into two matrices. A plain product of those then gets tiles, and a last region runs the rest of the
// body.
//
// Where a term's condition fails, its operand is 0. That times an infinity is NaN, where the source has no term at all,
// so an iteration whose sum is then a NaN is computed again by the body as it was written.
#pragma once

#include "compiler/schedule/gpu_candidates.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler::gpu {

// Adds those regions before `region`, to run in its place where the sizes call for it.
std::vector<ScheduledRegion> pack_product(const Region& region, const Planning& planning,
                                          const edf::Signature* signature);

}  // namespace vcc::compiler::gpu
