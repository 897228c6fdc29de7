#include "passes/lanes/mapping.hpp"

#include <cmath>
#include <numeric>

#include "passes/jam.hpp"
#include "passes/lanes/lane_box.hpp"
#include "passes/lanes/memoize.hpp"
#include "passes/lanes/tile_box.hpp"
#include "passes/plain_loops.hpp"
#include "passes/settle_rounding.hpp"
#include "passes/sizes.hpp"
#include "passes/specialize.hpp"
#include "support/text.hpp"

namespace vcc::lanes {

using namespace llvm;
using namespace passes;

namespace {

// Lanes also cost code size and set-up, so they have to win by a margin.
constexpr double required_gain = 0.85;
constexpr double horizontal_reduction_cost = 16;
constexpr unsigned most_tile_rows = 8;  // each needs a pointer in a scalar register

constexpr double largest_unrolled_cost = 16;  // beside this little, a scalar loop's own counting shows

constexpr unsigned jammed_rows = 4;
constexpr std::int64_t least_gathered_rows = 12;

constexpr double stretch_cost = 6;  // of starting one
constexpr std::int64_t largest_stretch_granule = 1024;

struct Plan {
  double cost = 0;  // of one iteration
  std::optional<LaneBody> in_lanes;
  std::string why_scalar;
  std::optional<std::pair<unsigned, unsigned>> crossed_axes;
  std::vector<Plan> nested;  // if it is not in lanes
};

std::optional<std::uint64_t> constant_count(const Region& region, unsigned axis) {
  const auto* count = dyn_cast<ConstantInt>(region.count(axis));
  return count != nullptr ? std::optional(std::max<std::int64_t>(count->getSExtValue(), 1)) : std::nullopt;
}

// How many copies of the body's local arrays fit.
unsigned most_copies(const LaneBody& body) {
  return static_cast<unsigned>(
      std::max<std::uint64_t>(most_private_bytes / std::max<std::uint64_t>(local_bytes(*body.interior), 1), 1));
}

class Mapper {
 public:
  Mapper(const MappingOptions& options, Optimizer& optimizer, std::vector<edf::LoopNote>& notes)
      : options_(options), hardware_(options.hardware), optimizer_(optimizer), notes_(notes) {}

  Plan plan(const Region& region) {
    Plan result;
    result.cost = scalar_cost(region.body(), hardware_, [&](CallInst& call) {
      const Region inner(&call);
      const Plan& nested = result.nested.emplace_back(plan(inner));
      double cost = nested.cost;
      for (unsigned axis = 0; axis < region_axes; ++axis) {
        const auto count = constant_count(inner, axis);
        cost *= count ? std::min(static_cast<double>(*count), typical_trips) : typical_trips;
      }
      return cost + (nested.in_lanes && inner.merge() != nullptr ? horizontal_reduction_cost : 0);
    });

    Function* flat = copy_of(region.body());
    if (result.nested.empty()) {
      Function* split = copy_of(*flat);
      if (!split_loops(*split, optimizer_).empty())
        result.cost = scalar_cost(*split, hardware_, [](CallInst&) { return 0.0; });
      split->eraseFromParent();
    } else {
      serialise_regions(*flat);
      optimizer_.simplify(*flat);
    }
    settle_rounding(*flat, hardware_.has_fma);
    for (unsigned axis = region_axes; axis-- > region_axes - region.traits().rank;)
      if (try_axis(region, *flat, axis, result)) break;
    return result;
  }

  Box build(const Region& region, const Plan& plan, bool top_level) {
    const std::size_t note = notes_.size();
    const Box box = build_rows(region, plan, top_level && !plan.crossed_axes);
    if (!plan.crossed_axes) return box;
    notes_[note].mapping += "; walked in squares";
    return in_squares(region, box, plan.crossed_axes->first, plan.crossed_axes->second);
  }

 private:
  void note_plain_loops(const Region& region, const char* mapping, const SplitLoops& split = {}) {
    for (const std::string& location : plain_loops(region.body()))
      notes_.push_back({location, mapping + stretch_remark(split, location)});
  }

  Box build_rows(const Region& region, const Plan& plan, bool may_stream) {
    const std::size_t note = notes_.size();
    notes_.push_back({region.traits().location, ""});
    if (plan.in_lanes) {
      const char* const in_each_lane = "a plain loop in each lane of its parent";
      note_plain_loops(region, in_each_lane, plan.in_lanes->scalar.loops);
      for (const Region& inner : all_regions(region.body())) {
        notes_.push_back({inner.traits().location, in_each_lane});
        note_plain_loops(inner, in_each_lane, plan.in_lanes->scalar.loops);
      }
      const Box box = build_lanes(region, *plan.in_lanes, may_stream, notes_[note].mapping);
      return wants_inner_lanes_for_few_rows(plan) ? with_few_rows(region, plan, box, notes_[note].mapping) : box;
    }
    notes_[note].mapping = plan.nested.empty() ? "scalar, because " + plan.why_scalar : "one index at a time";
    note_plain_loops(region, ordinary_loop_note);
    const std::size_t end_of_own_notes = notes_.size();
    Function* jammed = plan.nested.size() == 1 && plan.nested.front().in_lanes ? build_jammed(region) : nullptr;
    if (jammed != nullptr) notes_[note].mapping = cat(jammed_rows, " indices at a time");
    const std::vector<Region> inner = Region::in(region.body());
    for (const auto& [nested, nested_plan] : zip(inner, plan.nested))
      run_in_place(nested, build(nested, nested_plan, false));
    const SplitLoops split = split_loops(region.body(), optimizer_);
    for (std::size_t own = note + 1; own < end_of_own_notes; ++own)
      notes_[own].mapping += stretch_remark(split, notes_[own].location);
    if (jammed != nullptr) return serial_box(region, region.body(), jammed_rows, jammed);
    const bool is_tiny = plan.nested.empty() && region.body().size() <= 4 && plan.cost <= largest_unrolled_cost;
    return serial_box(region, region.body(), is_tiny ? 8 : 1);
  }

  // A tile that gathers its shared loads wins only by the rows that share them. A loop inside may need no gather.
  static bool wants_inner_lanes_for_few_rows(const Plan& plan) {
    return has_register_tile(plan) && plan.in_lanes->profile.has_gather &&
           any_of(plan.nested, [](const Plan& inner) { return inner.in_lanes && !inner.in_lanes->profile.has_gather; });
  }

  Box with_few_rows(const Region& region, Plan plan, const Box& tiled, std::string& note) {
    const unsigned row_axis = *std::exchange(plan.in_lanes, std::nullopt)->row_axis;
    std::vector<edf::LoopNote> notes;
    const Box few = Mapper(options_, optimizer_, notes).build_rows(region, plan, false);
    note += cat("; under ", least_gathered_rows, " rows, ", notes.front().mapping);
    return unless_narrow(region, tiled, row_axis, least_gathered_rows, few);
  }

  Function* build_jammed(const Region& region) {
    Function* jammed = options_.width != Width::Single ? jam_reductions(region, jammed_rows) : nullptr;
    if (jammed == nullptr) return nullptr;
    simplify_kernel(*jammed, optimizer_);
    // The loop that the source has is reported where it is built for the rows left over.
    std::vector<edf::LoopNote> unreported;
    Mapper mapper(options_, optimizer_, unreported);
    for (const Region& inner : Region::in(*jammed)) run_in_place(inner, mapper.build(inner, mapper.plan(inner), false));
    return jammed;
  }

  static bool has_register_tile(const Plan& plan) {
    return plan.in_lanes && plan.in_lanes->row_axis && plan.in_lanes->together == nullptr;
  }

  bool wastes_register_tile(const Plan& plan, unsigned axis) const {
    if (!has_register_tile(plan) || plan.in_lanes->axis != axis) return false;
    const unsigned parts = choose_tile(*plan.in_lanes).first;
    return parts == 1 || plan.in_lanes->scalar.lengths[axis] % (parts * plan.in_lanes->lanes) != 0;
  }

  // These two give true if no other axis could do better.
  bool try_axis(const Region& region, Function& body, unsigned axis, Plan& best) {
    const SplitBody split = split_body(body, axis, optimizer_);
    const bool settled = try_lanes(region, split, axis, best);
    if (!split.has_stretches()) return settled;
    const SplitBody whole{split.whole, split.whole, {}, {}, split.loops};
    // Packing gathers once for many rows, which is cheaper than a register tile that the stretches do not fill.
    if (wastes_register_tile(best, axis)) {
      Plan packed;
      packed.cost = HUGE_VAL;
      try_lanes(region, whole, axis, packed, false);
      if (has_register_tile(packed) && pack_shared_loads(*packed.in_lanes, 1, optimizer_)) {
        best.in_lanes = packed.in_lanes;
        return true;
      }
    }
    // Short stretches may waste more lanes than gathers cost.
    return settled || try_lanes(region, whole, axis, best);
  }

  bool try_lanes(const Region& region, const SplitBody& body, unsigned axis, Plan& best, bool may_memoize = true) {
    std::string obstacle;
    const auto candidate =
        make_lane_body(region, body, axis, options_.width != Width::Single, hardware_, optimizer_, obstacle);
    if (!candidate) {
      best.why_scalar = obstacle;
      return true;
    }
    const Profile& profile = candidate->profile;
    if (candidate->crossing_axis) best.crossed_axes = std::minmax(axis, *candidate->crossing_axis);
    double waste = 1;
    if (const auto count = run_length(region, body, axis); count && static_cast<double>(*count) < typical_trips) {
      const std::uint64_t idle = candidate->masked != nullptr ? alignTo(*count, candidate->lanes) - *count
                                                              : *count % candidate->lanes * candidate->lanes;
      waste += static_cast<double>(idle) / static_cast<double>(*count);
    }
    const double starting = body.has_stretches() ? stretch_cost / static_cast<double>(body.lengths[axis]) : 0;
    if (const double cost = profile.cost * waste + starting; cost < required_gain * best.cost) {
      best.cost = cost;
      best.in_lanes = candidate;
    } else if (best.why_scalar.empty()) {
      best.why_scalar = waste > 1 ? "it has too few iterations to fill a vector" : "lanes would be no faster";
      if (!profile.remarks.empty()) best.why_scalar = "in lanes " + profile.remarks.front();
    }
    if (!profile.has_gather && best.in_lanes && best.in_lanes->axis == axis) best.crossed_axes.reset();
    if (!profile.has_gather) return waste < 2;
    SplitBody memoized = body;
    memoized.function = copy_of(*body.function);
    if (!may_memoize || !memoize_strided_loads(*memoized.function, axis)) return false;
    optimizer_.run(*memoized.function, "sroa");
    const double before = best.cost;
    const bool settled = try_lanes(region, memoized, axis, best, false);
    if (best.cost < before) best.in_lanes->profile.remarks.emplace_back("strided loads packed on their first pass");
    return settled;
  }

  unsigned adjusted(unsigned parts) const {
    switch (options_.width) {
      case Width::Single: return 1;
      case Width::Narrow: return std::max(parts / 2, 1U);
      case Width::Chosen: return parts;
      case Width::Wide: return 2 * parts;
    }
    return parts;
  }

  // Enough independent work to cover an instruction's latency, within the registers.
  unsigned choose_parts(const Region& region, const LaneBody& body, bool may_stream) const {
    const Profile& profile = body.profile;
    if (profile.has_per_lane_code || profile.instructions > 400) return 1;
    // A short body overlaps with the next step by itself, unless it reduces. A long one outruns the processor's window.
    const bool is_short = profile.instructions < 16;
    // A loop that does not stream is nested or blocked, and mostly works from the cache, where a short body's counting
    // shows.
    const bool is_roomy = hardware_.vector_registers >= 32;
    const bool wants_more =
        is_short ? body.merge != nullptr || (is_roomy && !may_stream) : is_roomy && profile.instructions > 48;
    unsigned parts = wants_more ? 4 : 2;
    if (profile.has_loop) {
      const unsigned for_each_part = profile.has_divergent_loop ? 2 * profile.carried + 2 : profile.carried + 2;
      parts = std::clamp(bit_floor(hardware_.vector_registers / for_each_part), 1U, is_short ? 8U : 4U);
    }
    // A divergent loop is already near the end of the registers.
    parts = profile.has_divergent_loop && options_.width == Width::Wide ? parts + 1 : adjusted(parts);
    parts = std::min(parts, most_copies(body));
    if (const auto count = run_length(region, body.scalar, body.axis))
      while (parts > 1 && std::uint64_t{parts} * body.lanes > *count) parts /= 2;
    return parts;
  }

  unsigned choose_stencil_rows(const LaneBody& body) const {
    // Narrow elements are bound by arithmetic, not memory, and more rows share more of it while the registers last.
    const bool is_small = body.lanes > hardware_.vector_bytes / 4 && !body.profile.has_loop &&
                          body.profile.instructions <= hardware_.vector_registers * 3 / 2;
    return std::min({adjusted(hardware_.vector_registers / (is_small ? 4 : 8)), most_tile_rows, most_copies(body)});
  }

  // The tile's accumulators, one row of shared vectors and one broadcast fill the registers.
  std::pair<unsigned, unsigned> choose_tile(const LaneBody& body) const {
    const unsigned carried = std::max(body.profile.carried, 1U);
    unsigned parts = std::max(hardware_.vector_registers / 8 / carried, 1U);
    parts = options_.width == Width::Wide ? parts + 1 : adjusted(parts);
    // A strip that is wider than a stretch would never run.
    if (const std::int64_t length = body.scalar.lengths[body.axis]; length != 0)
      parts = static_cast<unsigned>(std::clamp<std::int64_t>(length / body.lanes, 1, parts));
    const unsigned taken = std::min(parts * body.profile.shared_loads + 1, hardware_.vector_registers);
    const unsigned by_size = 2000 / (parts * std::max(body.profile.instructions, 1U));
    return {parts, std::min({(hardware_.vector_registers - taken) / (parts * carried), most_tile_rows, by_size,
                             most_copies(body) / parts})};
  }

  Box build_lanes(const Region& region, const LaneBody& body, bool may_stream, std::string& note) const {
    const unsigned first_axis = region_axes - region.traits().rank;
    const auto index = [&](unsigned axis) {
      return first_axis == region_axes - 1 ? std::string() : cat(" along index ", axis - first_axis + 1);
    };
    const auto [tile_parts, tile_rows] =
        body.row_axis && body.together == nullptr ? choose_tile(body) : std::pair{0U, 0U};
    const bool tiled = tile_rows > 1;
    RowStyle style{tiled ? tile_parts : choose_parts(region, body, may_stream), 1,
                   may_stream && !tiled && hardware_.has_streaming_stores && options_.width != Width::Single};
    if (body.transposed_rows != 0) {
      // Enough parts to store whole cache lines.
      style = {std::clamp(transposed_side / body.lanes, 1U, static_cast<unsigned>(cache_line) / hardware_.vector_bytes),
               body.transposed_rows, style.streams};
    } else if (body.together != nullptr) {
      style = {1, choose_stencil_rows(body), style.streams};
    }
    // Zen 3 stands for the processors with shorter vectors. There, prefetching took a quarter off triad's speed.
    style.prefetches = hardware_.vector_bytes >= cache_line;
    const unsigned parts = style.parts;

    Box box = lane_box(region, body, style);
    std::vector<std::string> facts{cat(parts, " x ", body.lanes, " lanes", index(body.axis))};
    if (tiled) {
      const auto packing = pack_shared_loads(body, parts, optimizer_);
      box = tile_box(region, body, parts, tile_rows, packing, box);
      facts.push_back(cat("tiles of ", tile_rows, " rows", index(*body.row_axis)));
      if (packing) facts.emplace_back("shared loads packed");
    }
    if (style.rows > 1) facts.push_back(cat(style.rows, " rows at a time", index(*body.row_axis)));
    if (body.transposed_rows != 0) {
      const auto [first, second] = std::minmax(body.axis, *body.row_axis);
      box = unless_narrow(region, box, body.axis, std::int64_t{parts} * body.lanes,
                          in_squares(region, serial_box(region, *body.scalar.whole), first, second));
      facts.emplace_back("strided loads transposed in registers");
    }
    for (unsigned axis = first_axis; axis < region_axes; ++axis) {
      const std::int64_t length = body.scalar.lengths[axis];
      if (length == 0) continue;
      facts.push_back(cat("in stretches of ", length, index(axis)));
      if (length <= largest_stretch_granule && std::lcm(length, box.granule[axis]) <= largest_stretch_granule)
        box.granule[axis] = std::lcm(length, box.granule[axis]);
    }
    if (body.masked_range != nullptr || body.interior_range != nullptr)
      facts.emplace_back("edges split from the interior");
    if (style.streams && !streamable_stores(body, *body.interior).empty()) facts.emplace_back("large outputs streamed");
    append_range(facts, body.remarks());
    note = join(facts, "; ");

    inline_calls(*box.function);
    forbid_loop_vectorizer(*box.function);
    return box;
  }

  const MappingOptions& options_;
  const Hardware& hardware_;
  Optimizer& optimizer_;
  std::vector<edf::LoopNote>& notes_;
};

}  // namespace

Box map_region(const Region& region, const MappingOptions& options, Optimizer& optimizer,
               std::vector<edf::LoopNote>& notes) {
  Mapper mapper(options, optimizer, notes);
  return mapper.build(region, mapper.plan(region), true);
}

}  // namespace vcc::lanes
