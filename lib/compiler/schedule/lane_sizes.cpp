#include "compiler/schedule/lane_sizes.hpp"

#include "compiler/ir/illegal.hpp"
#include "compiler/schedule/cpu_legality.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned most_tile_rows = 8;         // each needs a pointer in a scalar register
constexpr unsigned largest_interleaved = 400;  // in instructions
constexpr unsigned largest_tile = 2000;

// Each thread keeps its buffer, and one past this size would not stay in any cache.
constexpr unsigned most_packed_bytes = 16 << 20;
// An output this large would push the inputs out of most last-level caches, and be gone itself before its next use.
constexpr unsigned least_streamed_bytes = 16 << 20;
// On Zen 5, asking this far ahead gained 8% on dot, 12% on black_scholes and 15% on heat_step. In nested loops, which
// often read a row twice, it lost.
constexpr unsigned prefetch_distance = 2048;
// Finding a row's edges takes about 40 instructions, which a short strip of a tiled layout cannot afford.
constexpr std::int64_t longest_whole_strip = 256;
constexpr unsigned least_aligned_steps = 4;

class Sizer {
 public:
  Sizer(const Region& region, LaneForm& lanes, bool streams, const Planning& planning)
      : region_(region),
        lanes_(lanes),
        body_(lanes.body),
        estimate_(lanes.estimate),
        machine_(planning.machine),
        sizing_(planning.sizing),
        streams_(streams) {}

  Schedule schedule() && {
    schedule_.form = lanes_.form;
    schedule_.axis = body_.axis;
    schedule_.lanes = body_.lanes;
    schedule_.strip = body_.scalar.lengths;
    size_step();
    schedule_.converge = body_.converges;
    schedule_.square = body_.square;
    if (schedule_.rows > 1 || body_.square != 0) schedule_.row_axis = *body_.row_axis;
    if (body_.square != 0) return std::move(schedule_);
    if (schedule_.form == Form::Tile) choose_packing();
    if (schedule_.form != Form::Tile && streams_) choose_streaming();
    choose_edges();
    return std::move(schedule_);
  }

 private:
  unsigned adjusted(unsigned count) const {
    switch (sizing_) {
      case Sizing::Scalar:
      case Sizing::Smallest: return 1;
      case Sizing::Narrow: return std::max(count / 2, 1U);
      case Sizing::Usual: return count;
      case Sizing::Wide: return 2 * count;
    }
    return count;
  }

  void size_step() {
    if (lanes_.form == Form::Tile) size_tile();
    if (lanes_.form == Form::Stencil) size_stencil();
    if (lanes_.form == Form::Transpose) size_transpose();
    if (schedule_.rows > 1) return;
    schedule_.form = Form::Lanes;
    schedule_.rows = 1;
    if (lanes_.form != Form::Stencil) schedule_.interleave = choose_interleave();
  }

  // Enough independent work to cover an instruction's latency, within the registers.
  unsigned choose_interleave() const {
    // More lanes take more turns. In a walk, they also share its scalar work and its mispredicted branches.
    if (body_.converges) return std::min(adjusted(estimate_.has_converged_walk ? 2 : 1), most_copies(body_));
    if (estimate_.has_per_lane_code || estimate_.instructions > largest_interleaved ||
        estimate_.rare_instructions > largest_tile)
      return 1;
    // Rare paths are copied too, and take long to compile.
    if (estimate_.instructions + estimate_.rare_instructions > largest_interleaved && sizing_ == Sizing::Usual)
      return 2;
    // A short body overlaps with the next step by itself, unless it reduces. A long one outruns the processor's window.
    // A loop that does not stream mostly works from the cache, where a short body's counting shows.
    const bool is_short = estimate_.instructions < 16;
    const bool is_roomy = machine_.vector_registers >= 32;
    const bool wants_more =
        is_short ? region_.is_reduction() || (is_roomy && !streams_) : is_roomy && estimate_.instructions > 48;
    unsigned count = wants_more ? 4 : 2;
    if (estimate_.has_loop) {
      // What an outer loop carries can wait in memory.
      const unsigned for_each_part =
          estimate_.has_divergent_loop ? 2 * estimate_.carried + 2 : estimate_.carried_innermost + 2;
      count = std::clamp(bit_floor(machine_.vector_registers / for_each_part), 1U, is_short ? 8U : 4U);
    }
    // A divergent loop is already near the end of the registers.
    count = estimate_.has_divergent_loop && sizing_ == Sizing::Wide ? count + 1 : adjusted(count);
    count = std::min(count, most_copies(body_));
    if (const auto length = run_length(region_, body_.scalar, body_.axis))
      while (count > 1 && std::uint64_t{count} * body_.lanes > *length) count /= 2;
    return count;
  }

  // The tile's accumulators, one row of shared vectors and one broadcast fill the registers.
  void size_tile() {
    const unsigned carried = std::max(estimate_.carried, 1U);
    unsigned count = std::max(machine_.vector_registers / 8 / carried, 1U);
    count = sizing_ == Sizing::Wide ? count + 1 : adjusted(count);
    // A panel that is wider than a strip would never run.
    if (const std::int64_t length = body_.scalar.lengths[body_.axis]; length != 0)
      count = static_cast<unsigned>(std::clamp<std::int64_t>(length / body_.lanes, 1, count));
    const unsigned taken = std::min(count * lanes_.column_operands + 1, machine_.vector_registers);
    schedule_.interleave = count;
    schedule_.rows =
        std::min({(machine_.vector_registers - taken) / (count * carried), most_tile_rows,
                  largest_tile / (count * std::max(estimate_.instructions, 1U)), most_copies(body_) / count});
  }

  void size_stencil() {
    // Narrow elements are bound by arithmetic, not memory, and more rows share more of it while the registers last.
    const bool is_small = body_.lanes > machine_.vector_bytes / 4 && !estimate_.has_loop &&
                          estimate_.instructions <= machine_.vector_registers * 3 / 2;
    schedule_.rows =
        std::min({adjusted(machine_.vector_registers / (is_small ? 4 : 8)), most_tile_rows, most_copies(body_)});
    if (schedule_.rows > 1) schedule_.unrolled = lanes_.unrolled;
  }

  // Enough vectors to store whole cache lines.
  void size_transpose() {
    const unsigned in_line = std::max(static_cast<unsigned>(edf::cache_line) / machine_.vector_bytes, 1U);
    schedule_.interleave = std::clamp(transposed_side / body_.lanes, 1U, in_line);
    schedule_.rows = std::min(body_.lanes, transposed_side);
    schedule_.narrow_block = crossing_block;
  }

  void choose_packing() {
    if (!is_legal([&] { body_.prepare_packing(schedule_.interleave); })) return;
    schedule_.pack = most_packed_bytes;
    // A gather keeps a cache line in use for each lane, and those of several vectors would evict each other.
    schedule_.pack_interleave = estimate_.has_gather ? 1 : schedule_.interleave;
  }

  void choose_streaming() {
    if (!machine_.has(Feature::StreamingStores) || sizing_ == Sizing::Smallest) return;
    for (Function* function : {body_.steady, body_.together})
      if (function != nullptr && !body_.streamable_stores(*function).empty()) schedule_.stream = least_streamed_bytes;
    if (machine_.has(Feature::PrefetchPays)) schedule_.prefetch = prefetch_distance;
    if (schedule_.form == Form::Transpose) schedule_.transposed_prefetch = 2 * edf::cache_line;
    aligns_ = true;
  }

  void choose_edges() {
    // A gather at a tile's edge serves all its rows.
    const bool are_cheap = schedule_.pack != 0 ? estimate_steady_state(body_, schedule_, machine_).masks_are_cheap
                                               : estimate_.masks_are_cheap;
    schedule_.masked_edges =
        are_cheap && machine_.has(Feature::MaskedWords) && is_legal([&] { body_.prepare_masked_edges(); });
    if ((aligns_ || schedule_.masked_edges) && !region_.is_reduction() && !body_.row_stores(*body_.steady).empty())
      schedule_.align = least_aligned_steps * schedule_.width();
    const std::int64_t strip = schedule_.strip[body_.axis];
    schedule_.whole_strips = (schedule_.form == Form::Lanes || schedule_.form == Form::Tile) && strip != 0 &&
                             strip <= longest_whole_strip && !body_.has_edges();
  }

  const Region& region_;
  const LaneForm& lanes_;
  LaneBody& body_;
  const Estimate& estimate_;
  const Machine& machine_;
  Sizing sizing_;
  bool streams_;
  bool aligns_ = false;
  Schedule schedule_;
};

}  // namespace

Schedule size_lanes(const Region& region, LaneForm& lanes, bool streams, const Planning& planning) {
  return Sizer(region, lanes, streams, planning).schedule();
}

}  // namespace vcc::compiler
