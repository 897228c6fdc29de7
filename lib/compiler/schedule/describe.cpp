#include "compiler/schedule/describe.hpp"

#include <vcc/error.hpp>

#include "compiler/schedule/schedule.hpp"
#include "support/text.hpp"

namespace vcc::compiler {
namespace {

class Describer {
 public:
  Describer(const Schedule& schedule, const edf::LoopNote& note) : schedule_(schedule), note_(note) {}

  std::vector<std::string> clauses() && {
    if (schedule_.threads) say(schedule_.tables == 0 ? "threads" : "threads, each with private copies for its atomics");
    say_form();
    say_memory();
    if (schedule_.split) say("with few iterations, its inner loops are shared among blocks");
    if (schedule_.fuse != 0)
      say("when large, ",
          schedule_.fuse == 1 ? "the loop before it runs" : cat("the ", schedule_.fuse, " loops before it run"),
          " in its tasks");
    // A GPU's alternatives are many, and seldom run.
    if (schedule_.least_rows == 0 && !schedule_.takes_sum_apart()) return std::move(clauses_);
    for (const Schedule& otherwise : schedule_.otherwise)
      say(schedule_.takes_sum_apart() ? "when small, " : cat("under ", schedule_.least_rows, " rows, "),
          join(Describer(otherwise, note_).clauses(), ", "));
    return std::move(clauses_);
  }

 private:
  void say(const auto&... parts) { clauses_.push_back(cat(parts...)); }

  // The source counts a loop's indices from 1.
  std::string along(unsigned axis) const { return note_.rank == 1 ? "" : cat(" along index ", axis + note_.rank - 2); }

  std::string because() const { return note_.reason.empty() ? "" : ", because " + note_.reason; }

  std::string cells_at_a_time() const {
    if (schedule_.cells == 1) return "";
    return cat(", ", schedule_.cells, schedule_.axis == 1 ? " rows at a time" : " cells at a time where aligned");
  }

  void say_serial() {
    if (schedule_.jam > 1) return say(schedule_.jam, " indices at a time");
    say(schedule_.inner.empty() ? "scalar" + because() : "one index at a time");
  }

  void say_lanes() {
    say(schedule_.interleave, " x ", schedule_.lanes, " lanes", along(schedule_.axis));
    if (schedule_.square != 0) say("each vector holds ", schedule_.square, " rows", along(schedule_.row_axis));
    if (schedule_.converge) say("lanes that go the same way take a turn together");
    if (schedule_.form == Form::Tile) return say("tiles of ", schedule_.rows, " rows", along(schedule_.row_axis));
    if (schedule_.rows > 1) say(schedule_.rows, " rows at a time", along(schedule_.row_axis));
    if (schedule_.form == Form::Transpose) say("strided loads transposed in registers");
  }

  void say_product() {
    say("a matrix product of packed operands, in tiles of ", schedule_.rows, " rows by ", schedule_.interleave, " x ",
        schedule_.lanes, " lanes");
    if (schedule_.dot > 1) say("dot products of ", schedule_.dot, " steps in each lane");
  }

  void say_gpu_threads() {
    say("GPU threads", cells_at_a_time());
    if (schedule_.tables != 0) say("its atomics go to shared memory first");
    if (schedule_.merge_in_block) say("merged in each block");
  }

  void say_form() {
    switch (schedule_.form) {
      case Form::Serial: return say_serial();
      case Form::Lanes:
      case Form::Tile:
      case Form::Stencil:
      case Form::Transpose: return say_lanes();
      case Form::Product: return say_product();
      case Form::Sweep:
        return say("sums of blocks of rows, ", schedule_.rows, " rows at a time in ", schedule_.lanes, " lanes");
      case Form::GpuThreads: return say_gpu_threads();
      case Form::GpuTeams: return say("a warp or a block for each iteration");
      case Form::GpuTile:
        return say("GPU threads with register tiles of up to ", schedule_.cells, " x ", schedule_.cells);
      case Form::GpuTranspose: return say("GPU threads, with the cells of its columns transposed in shared memory");
      case Form::GpuProduct:
        return say("a matrix product of packed operands, in register tiles; when small, GPU threads");
      case Form::InTeam: return say("across that team", cells_at_a_time());
      case Form::InLane: return say("a plain loop in each lane of its parent");
      case Form::InThread: return say("in sequence, in the thread");
      case Form::Collapsed: return say("a further index of the loop around it");
      case Form::Ordered: return say("in order", because());
      case Form::Plain:
        return schedule_.lanes > 1 ? say("a plain loop that appends or scans, in ", schedule_.lanes, " lanes")
                                   : say("a plain loop, in sequence");
      case Form::OnHost:
        return say(schedule_.copies_cells ? "on the host, which copies the cells that it touches"
                                          : "a plain loop, on the host");
    }
  }

  void say_memory() {
    if (schedule_.form == Form::Tile && schedule_.pack != 0) say("shared loads packed");
    if (schedule_.keep_rows) say("rows that it walks again kept in registers");
    if (schedule_.keep != 0) say("strided loads packed on their first pass");
    std::vector<std::string> sides;
    for (unsigned axis = 0; axis < schedule_.strip.size(); ++axis) {
      if (schedule_.strip[axis] != 0) say("in strips of ", schedule_.strip[axis], along(axis));
      if (schedule_.block[axis] != 0) sides.push_back(cat(schedule_.block[axis]));
    }
    if (!sides.empty()) say("walked in blocks of ", join(sides, " x "));
    if (schedule_.stream != 0) say("large outputs streamed");
    if (schedule_.vectorized) say("vectorized by LLVM");
  }

  const Schedule& schedule_;
  const edf::LoopNote& note_;
  std::vector<std::string> clauses_;
};

}  // namespace

std::string describe(const edf::LoopNote& note) {
  if (note.schedule.empty()) return note.sentence;
  Schedule schedule;
  try {
    schedule = parse_schedule(note.schedule);
  } catch (const Error&) {
    // A later vcc wrote it.
    return note.schedule;
  }
  std::vector<std::string> clauses = Describer(schedule, note).clauses();
  clauses.insert(clauses.end(), note.remarks.begin(), note.remarks.end());
  return join(clauses, "; ");
}

}  // namespace vcc::compiler
