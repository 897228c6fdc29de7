#include "runtime/copy/strided_copy.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "runtime/copy/copy_kernels.hpp"
#include "support/thread_pool.hpp"

namespace vcc::detail {
namespace {

using layout::Dimension;

constexpr Index bytes_per_task = Index{256} << 10;
constexpr Index most_tasks = 256;
// A target of this size would only push everything else out of the caches.
constexpr Index streamed_bytes = Index{16} << 20;
constexpr Index widest_cell = 64;

// Outer loops, and a kernel for the one or two that are innermost. Strides are in bytes.
struct Nest {
  std::vector<Dimension> loops;
  std::size_t inner = 1;
  void (*kernel)(const char* from, char* to, const Dimension* loops, bool streams) = nullptr;
  bool streams = false;
  bool transposes = false;

  void run(const char* from, char* to, std::span<const Dimension> rest) const {
    if (rest.size() == inner) return kernel(from, to, rest.data(), streams);
    const auto [extent, from_stride, to_stride] = rest.front();
    for (Index i = 0; i < extent; ++i) run(from + i * from_stride, to + i * to_stride, rest.subspan(1));
  }
};

template <Index Size>
void choose_kernel(Nest& nest, Index size) {
  if constexpr (Size < widest_cell) {
    if (size != Size) return choose_kernel<2 * Size>(nest, size);
  }
  std::vector<Dimension>& loops = nest.loops;
  const Dimension last = loops.back();
  const auto along_source = std::ranges::find(loops, Size, &Dimension::from_stride);
  if (last.to_stride == Size && last.from_stride == Size) {
    nest.kernel = copy_run<Size>;
  } else if (last.to_stride == Size && last.from_stride == 0) {
    nest.kernel = fill_run<Size>;
  } else if (last.to_stride == Size && along_source != loops.end()) {
    std::rotate(along_source, along_source + 1, loops.end() - 1);
    nest.inner = 2;
    nest.kernel = transpose<Size>;
    nest.transposes = true;
  } else {
    if (loops.size() == 1) loops.insert(loops.begin(), {1, 0, 0});
    nest.inner = 2;
    nest.kernel = copy_cells<Size>;
  }
}

Nest nest_for(const layout::Box& box, Index size) {
  Nest nest{layout::simplified(box.dimensions)};
  nest.streams = box.cells() * size >= streamed_bytes;
  for (Dimension& loop : nest.loops) loop = {loop.extent, loop.from_stride * size, loop.to_stride * size};
  // The kernels take sizes that are powers of two, so any other cell is a run of those.
  if (const Index unit = std::min(size & -size, widest_cell); unit != size) {
    if (Dimension& last = nest.loops.back(); last.from_stride == size && last.to_stride == size) {
      last = {last.extent * (size / unit), unit, unit};
    } else {
      nest.loops.push_back({size / unit, unit, unit});
    }
    size = unit;
  }
  // A short run, such as the row of a small tile, moves as one cell.
  const Dimension last = nest.loops.back();
  const Index run = last.extent * size;
  if (nest.loops.size() > 1 && last.from_stride == size && last.to_stride == size && run <= widest_cell &&
      std::has_single_bit(static_cast<std::uint64_t>(run))) {
    size = run;
    nest.loops.pop_back();
  }
  choose_kernel<1>(nest, size);
  return nest;
}

struct Job {
  const Nest& nest;
  const char* from;
  char* to;
  std::size_t split;  // the loop that is shared out
  Index part;

  static bool work(void* state, Index task) {
    const auto& [nest, from, to, split, part] = *static_cast<const Job*>(state);
    std::vector<Dimension> loops = nest.loops;
    Dimension& cut = loops[split];
    cut.extent = std::min(part, cut.extent - task * part);
    nest.run(from + task * part * cut.from_stride, to + task * part * cut.to_stride, loops);
    if (nest.streams) finish_streaming();
    return true;
  }
};

void copy_box(const char* from, char* to, const layout::Box& box, Index size, unsigned threads) {
  const Nest nest = nest_for(box, size);
  const Index tasks = std::min(box.cells() * size / bytes_per_task, most_tasks);
  if (tasks < 2) return nest.run(from, to, nest.loops);

  // The kernels' own loops are cut between their tiles. The outermost loop that has enough parts is taken.
  const auto granule = [&](std::size_t loop) { return loop + nest.inner >= nest.loops.size() ? tile_side : 1; };
  const auto parts = [&](std::size_t loop) {
    return std::min<Index>(nest.loops[loop].extent / granule(loop), 4 * Index{threads});
  };
  std::size_t split = 0;
  for (std::size_t loop = 1; loop < nest.loops.size(); ++loop)
    if (parts(loop) > parts(split)) split = loop;
  // A transpose reads fastest in whole rows of its source.
  if (nest.transposes && split + 2 == nest.loops.size() && parts(split + 1) == parts(split)) ++split;
  const Index extent = nest.loops[split].extent;
  const Index part = ((extent - 1) / tasks / granule(split) + 1) * granule(split);
  Job job{nest, from, to, split, part};
  ThreadPool::run(threads, Job::work, &job, (extent - 1) / part + 1);
}

}  // namespace

void copy_boxes(const void* from, void* to, const std::vector<layout::Box>& boxes, Index cell_size, unsigned threads) {
  for (const layout::Box& box : boxes)
    copy_box(static_cast<const char*>(from) + box.from * cell_size, static_cast<char*>(to) + box.to * cell_size, box,
             cell_size, threads);
}

void fill_boxes(char* to, std::vector<layout::Box> boxes, char value) {
  for (layout::Box& box : boxes) {
    box.from = 0;
    for (Dimension& dimension : box.dimensions) dimension.from_stride = 0;
  }
  copy_boxes(&value, to, boxes, 1);
}

}  // namespace vcc::detail
