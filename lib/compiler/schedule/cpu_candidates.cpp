#include "compiler/schedule/cpu_candidates.hpp"

#include <set>

#include "compiler/analysis/costs.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/schedule/cpu_body.hpp"
#include "compiler/schedule/cpu_legality.hpp"
#include "compiler/schedule/cpu_tasks.hpp"
#include "compiler/schedule/lane_sizes.hpp"
#include "compiler/schedule/sum_forms.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Lanes also cost code size and set-up, so a later candidate has to win by a margin.
constexpr double required_gain = 0.85;
constexpr double largest_unrolled_cost = 16;  // beside this little, a scalar loop's own counting shows
constexpr unsigned tiny_unroll = 8;
constexpr unsigned jammed_rows = 4;
constexpr unsigned largest_jammed_body = 32;
constexpr std::uint64_t largest_jammed_total = 8;
constexpr unsigned least_gathered_rows = 12;
constexpr unsigned kept_bytes = 2048;
constexpr TableLimits task_tables{.tables = 4, .cells = 4096};

enum class Nesting { TopLevel, Inner };

std::vector<Candidate> search(const Region& region, Nesting nesting, const Planning& planning);

// Of all the iterations of a region inside another.
double whole_cost(const Region& region, const Candidate& chosen) {
  double cost = chosen.cost;
  for (unsigned axis = 0; axis < region_axes; ++axis) {
    const auto* count = dyn_cast<ConstantInt>(region.count(axis));
    cost *=
        count != nullptr ? std::clamp(static_cast<double>(count->getSExtValue()), 1.0, typical_trips) : typical_trips;
  }
  return cost + (chosen.schedule.is_in_lanes() && region.is_reduction() ? cost::horizontal_reduction : 0);
}

void try_jam(const Region& region, Candidate& serial, const Planning& planning) {
  Schedule& schedule = serial.schedule;
  if (planning.sizing == Sizing::Smallest || schedule.inner.size() != 1 || !schedule.inner.front().is_in_lanes())
    return;
  const Region inner = Region::in(region.body()).front();
  if (inner.traits().total_size > largest_jammed_total || inner.body().getInstructionCount() > largest_jammed_body)
    return;
  Function* jammed = nullptr;
  if (!is_legal([&] { jammed = &jammed_body(region, jammed_rows, planning.optimizer); })) return;
  const Candidate shared = search(Region::in(*jammed).front(), Nesting::Inner, planning).front();
  schedule.jam = jammed_rows;
  schedule.jammed = {shared.schedule};
  serial.cost =
      scalar_cost(*jammed, planning.machine, [&](CallInst& call) { return whole_cost(Region(&call), shared); }) /
      jammed_rows;
}

Candidate plan_serial(const Region& region, const Planning& planning) {
  Candidate serial;
  Function& body = *copy_of(region.body());
  serial.plain_strips = strip_mine_loops(body, planning.optimizer);
  const bool has_regions = !Region::in(body).empty();
  serial.cost = scalar_cost(has_regions ? region.body() : body, planning.machine, [&](CallInst& call) {
    const Region inner(&call);
    serial.inner.push_back(search(inner, Nesting::Inner, planning).front());
    serial.schedule.inner.push_back(serial.inner.back().schedule);
    return whole_cost(inner, serial.inner.back());
  });
  if (!has_regions && body.size() <= 4 && serial.cost < largest_unrolled_cost) serial.schedule.unroll = tiny_unroll;
  serial.cost += cost::simple / serial.schedule.unroll;
  body.eraseFromParent();
  try_jam(region, serial, planning);
  return serial;
}

// The estimate speaks only of the usual path through the steady state.
std::vector<std::string> remarks_on(const LaneBody& body, const Estimate& estimate) {
  std::vector<std::string> remarks;
  if (body.has_edges()) remarks.emplace_back("edges split from the interior");
  append_range(remarks, estimate.remarks);
  std::set<std::string> places;
  for (Function* version : {body.steady, body.masked})
    if (version != nullptr)
      for (const std::string& place : masked_gathers(*version, body.grid(1), *body.machine))
        if (!estimate.slow_places.contains(place)) places.insert(place);
  if (!places.empty())
    remarks.push_back(cat("the edges or a rare path need a gather or a scatter (", join(places, ", "), ')'));
  return remarks;
}

// Cache lines that run along either axis are then used whole. The rows of a block are too short to stream.
void walk_in_blocks(Schedule& schedule, const Schedule::PerAxis& block) {
  schedule.block = block;
  schedule.stream = schedule.prefetch = schedule.transposed_prefetch = 0;
  if (!schedule.masked_edges) schedule.align = 0;
}

// Tries the axes from the innermost outwards, until no other could do better.
class Search {
 public:
  Search(const Region& region, Nesting nesting, const Planning& planning)
      : region_(region), nesting_(nesting), planning_(planning), all_{plan_serial(region, planning)} {}

  std::vector<Candidate> run() && {
    if (planning_.sizing == Sizing::Scalar) return std::move(all_);
    Function& flat = flat_body(region_, planning_);
    for (unsigned axis = region_axes; axis-- > region_.first_axis();)
      if (try_axis(flat, axis) == Outlook::Settled) break;
    for (Candidate& candidate : all_)
      if (block_ != Schedule::PerAxis{} && (candidate.gathers || !candidate.schedule.is_in_lanes()))
        walk_in_blocks(candidate.schedule, block_);
    std::rotate(all_.begin(), all_.begin() + best_, all_.begin() + best_ + 1);
    std::ranges::sort(all_.begin() + 1, all_.end(), {}, &Candidate::cost);
    return std::move(all_);
  }

 private:
  // Whether another axis could do better: no, or yes since these lanes are mostly idle, or yes since they gather.
  enum class Outlook { Settled, Open, Gathers };

  Candidate& serial() { return all_.front(); }
  const Candidate& best() const { return all_[static_cast<std::size_t>(best_)]; }

  Outlook try_axis(Function& flat, unsigned axis) {
    const StripMinedBody in_strips = strip_mine_indices(flat, axis, planning_.optimizer);
    const Outlook outlook = try_lanes(in_strips, axis);
    if (!in_strips.has_strips()) return outlook;
    const StripMinedBody whole = without_index_strips(in_strips);
    if (strips_waste_tile(axis) && try_packed_tile(whole, axis)) return Outlook::Settled;
    // Short strips may waste more lanes than gathers cost.
    return outlook == Outlook::Settled ? outlook : try_lanes(whole, axis);
  }

  bool strips_waste_tile(unsigned axis) const {
    const Schedule& tile = best().schedule;
    return tile.form == Form::Tile && tile.axis == axis &&
           (tile.interleave == 1 || tile.strip[axis] % tile.width() != 0);
  }

  // Packing gathers once for many rows, which is cheaper than a register tile that the strips do not fill.
  bool try_packed_tile(const StripMinedBody& whole, unsigned axis) {
    std::vector<Candidate> found = complete_forms(whole, axis, 0);
    const auto packed = find_if(found, [](const Candidate& candidate) { return candidate.schedule.pack != 0; });
    if (packed == found.end()) return false;
    best_ = std::ssize(all_);
    all_.push_back(std::move(*packed));
    return true;
  }

  Outlook try_lanes(const StripMinedBody& body, unsigned axis, unsigned keep = 0) {
    std::vector<Candidate> found = complete_forms(body, axis, keep);
    const Outlook outlook = outlook_;
    if (!found.empty() && found.front().cost < required_gain * best().cost) best_ = std::ssize(all_);
    append_range(all_, found);
    return outlook == Outlook::Gathers && keep == 0 ? try_keeping(body, axis) : outlook;
  }

  Outlook try_keeping(const StripMinedBody& body, unsigned axis) try {
    return try_lanes(with_kept_loads(body, axis, kept_bytes, planning_.optimizer), axis, kept_bytes);
  } catch (const Illegal&) {
    return Outlook::Open;
  }

  // The forms along one axis, cheapest first. It also sets `outlook_`, and notes why the region might stay serial.
  std::vector<Candidate> complete_forms(const StripMinedBody& body, unsigned axis, unsigned keep) {
    std::vector<LaneForm> forms;
    outlook_ = Outlook::Settled;
    try {
      forms = lane_forms(region_, body, axis, planning_);
    } catch (const Illegal& obstacle) {
      serial().reason = obstacle.what();
      return {};
    }
    std::vector<Candidate> found;
    for (LaneForm& lanes : forms) {
      Candidate candidate = complete(lanes, keep);
      if (&lanes == &forms.front()) judge(lanes, candidate.schedule);
      if (lanes.form == Form::Transpose && outlook_ == Outlook::Gathers) outlook_ = Outlook::Settled;
      if (candidate.schedule.form == lanes.form &&
          obstacle_of(lanes.body, candidate.schedule, planning_.machine).empty())
        found.push_back(std::move(candidate));
    }
    std::ranges::sort(found, {}, &Candidate::cost);
    return found;
  }

  void judge(const LaneForm& plain, const Schedule& schedule) {
    const double waste = waste_of(plain.body);
    outlook_ = plain.estimate.has_gather ? Outlook::Gathers : waste < 2 ? Outlook::Settled : Outlook::Open;
    if (!serial().reason.empty()) return;
    const std::string obstacle = obstacle_of(plain.body, schedule, planning_.machine);
    serial().reason = !obstacle.empty()               ? "in lanes " + obstacle
                      : !plain.estimate.worst.empty() ? "in lanes " + plain.estimate.worst
                      : waste > 1                     ? "it has too few iterations to fill a vector"
                                                      : "lanes would be no faster";
  }

  // The factor by which a short row costs more for the lanes that it leaves idle, or to scalar code.
  double waste_of(const LaneBody& body) const {
    const auto count = run_length(region_, body.scalar, body.axis);
    if (!count || static_cast<double>(*count) >= typical_trips) return 1;
    const std::uint64_t idle =
        body.masked != nullptr ? alignTo(*count, body.lanes) - *count : *count % body.lanes * body.lanes;
    return 1 + static_cast<double>(idle) / static_cast<double>(*count);
  }

  Candidate complete(LaneForm& lanes, unsigned keep) {
    const LaneBody& body = lanes.body;
    if (lanes.crossing_axis) {
      block_ = {};
      block_[body.axis] = block_[*lanes.crossing_axis] = crossing_block;
    }
    const bool is_blocked = lanes.crossing_axis && lanes.form != Form::Transpose;
    Candidate candidate{size_lanes(region_, lanes, nesting_ == Nesting::TopLevel && !is_blocked, planning_)};
    candidate.schedule.keep = keep;
    const Estimate built = estimate_steady_state(body, candidate.schedule, planning_.machine);
    const std::int64_t strip = body.scalar.lengths[body.axis];
    candidate.cost = built.cost * waste_of(body) + (strip != 0 ? cost::strip / static_cast<double>(strip) : 0);
    candidate.gathers = built.has_gather;
    candidate.remarks = remarks_on(body, built);
    candidate.plain_strips = body.scalar.loops;
    if (candidate.schedule.form == Form::Tile && lanes.estimate.has_gather) add_form_for_few_rows(candidate.schedule);
    return candidate;
  }

  // A tile that gathers its shared loads wins only by the rows that share them. A loop inside may need no gather.
  void add_form_for_few_rows(Schedule& tile) {
    if (none_of(serial().inner, [](const Candidate& inner) { return inner.schedule.is_in_lanes() && !inner.gathers; }))
      return;
    tile.least_rows = least_gathered_rows;
    tile.otherwise = {serial().schedule};
  }

  const Region& region_;
  Nesting nesting_;
  const Planning& planning_;
  std::vector<Candidate> all_;  // the serial one first, until the end
  std::ptrdiff_t best_ = 0;
  Outlook outlook_ = Outlook::Open;  // after the last forms
  Schedule::PerAxis block_{};        // set if its reads and writes run along different axes
};

std::vector<Candidate> search(const Region& region, Nesting nesting, const Planning& planning) {
  return Search(region, nesting, planning).run();
}

}  // namespace

std::vector<Candidate> cpu_candidates(const Region& region, const Planning& planning) {
  const Schedule with_tables{.tables = task_tables.tables, .table_cells = task_tables.cells};
  const std::vector<PrivateTable> tables = private_tables(region, with_tables, planning.optimizer);
  std::vector<Candidate> all = search(region, Nesting::TopLevel, planning);
  for (Candidate& candidate : all) {
    candidate.schedule.tables = static_cast<unsigned>(tables.size());
    if (!tables.empty()) candidate.schedule.table_cells = task_tables.cells;
    plan_tasks(region, tables, candidate.schedule);
  }
  if (const std::optional<Schedule> large = plan_sum(region, all.front().schedule, planning))
    all.insert(all.begin(), Candidate(all.front()))->schedule = *large;
  return all;
}

}  // namespace vcc::compiler
