// How a kernel that was built with --check tells the runtime what it does. The slot after its arguments points at a
// CheckHooks. Artifacts depend on these layouts, so members are only appended.
#pragma once

#include <cstdint>

namespace vcc::edf {

// One load, store or use of a view in the kernel.
struct CheckSite {
  enum Touch : std::int32_t { Reads = 1, Writes = 2, Atomic = 4 };
  // What its address is derived from, if that is not one of the parameters' tensors.
  enum Origin : std::int32_t { Scratch = -1, Local = -2, Constant = -3, Unknown = -4 };

  const char* location;
  std::int32_t number;  // from 0, within the kernel
  std::int32_t touch;
  std::int32_t origin;  // the position of a tensor among the parameters', or an Origin
};

struct CheckedIndex {
  const char* axis;
  std::int64_t index;
  std::int64_t extent;
};

struct CheckHooks {
  // A parallel loop or a reduction, whose iterations then run one by one, with the last index changing fastest.
  // `in_order` says that they do so without --check too, and may therefore share variables.
  void (*enter)(CheckHooks* hooks, const char* location, std::int32_t in_order, std::int32_t rank, std::int64_t n0,
                std::int64_t n1, std::int64_t n2);
  void (*next)(CheckHooks* hooks);
  void (*leave)(CheckHooks* hooks);

  // The life of a scratch tensor, and the birth of a local variable that a parallel loop may share.
  void (*allocate)(CheckHooks* hooks, const void* address, std::int64_t bytes, const char* location);
  void (*release)(CheckHooks* hooks, const void* address);
  void (*declare)(CheckHooks* hooks, const void* address, std::int64_t bytes);

  // Comes before the access. `base` is the start of a Scratch or a Local. Nonzero means that the kernel has to fail.
  std::int32_t (*access)(CheckHooks* hooks, const CheckSite* site, const void* address, std::int64_t bytes,
                         const void* base);

  // The kernel fails after each of these. The first gives the indices behind the access that was just refused.
  void (*explain)(CheckHooks* hooks, const CheckedIndex* indices, std::int64_t rank);
  // `address` is the start of a Scratch, or else the view's first cell.
  void (*bad_index)(CheckHooks* hooks, const CheckSite* site, const void* address, const CheckedIndex* indices,
                    std::int64_t rank);
  // An access at `offset` that leaves a Local or a Constant of `size` bytes.
  void (*bad_offset)(CheckHooks* hooks, const CheckSite* site, std::int64_t offset, std::int64_t size);

  // A scratch tensor's cells are records of this size. A write to any part of one counts for all of it.
  void (*records)(CheckHooks* hooks, const void* address, std::int64_t size);
};

// The position of each hook in CheckHooks.
enum class Hook : unsigned {
  Enter,
  Next,
  Leave,
  Allocate,
  Release,
  Declare,
  Access,
  Explain,
  BadIndex,
  BadOffset,
  Records
};

}  // namespace vcc::edf
