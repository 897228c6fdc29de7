// The markers from which vcc's compiler cuts out parallel loops and reductions
// (lib/compiler/portable/outline_regions.hpp). None of these functions exists: a host compiler never calls them, and
// vcc's compiler replaces them.
#pragma once

// It includes nothing, since openmp.hpp brings it in before a file's first line.
namespace vcc {
using Index = __INT64_TYPE__;
}

namespace vcc::detail {

enum class RegionKind : int { Loop, Sum, Maximum, Minimum, Custom };

extern "C" {
int vcc_region_open(RegionKind kind, int rank, Index n0, Index n1, Index n2, void* total, Index size,
                    Index alignment) noexcept;
bool vcc_region_more(int region) noexcept;
bool vcc_region_merging(int region) noexcept;
Index vcc_region_index(int region, int axis) noexcept;
void* vcc_region_partial(int region) noexcept;
void* vcc_region_other(int region) noexcept;
}

class Region {
 public:
  explicit Region(int rank, Index n0, Index n1 = 1, Index n2 = 1)
      : id_(vcc_region_open(RegionKind::Loop, rank, n0, n1, n2, nullptr, 0, 1)) {}

  // `total` holds the identity now, and the result after the region.
  Region(RegionKind kind, Index n, void* total, Index size, Index alignment)
      : id_(vcc_region_open(kind, 1, n, 1, 1, total, size, alignment)) {}

  // The condition of the loop whose body is one iteration.
  bool more() const { return vcc_region_more(id_); }
  Index index(int axis) const { return vcc_region_index(id_, axis); }
  void* partial() const { return vcc_region_partial(id_); }

  // The condition of the loop whose body folds other() into partial().
  bool merging() const { return vcc_region_merging(id_); }
  void* other() const { return vcc_region_other(id_); }

 private:
  int id_;
};

}  // namespace vcc::detail
