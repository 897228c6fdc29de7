#include "compiler/schedule/schedule.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <charconv>
#include <variant>

#include "support/text.hpp"

namespace vcc::compiler {
namespace {

constexpr std::array<std::string_view, 19> form_names{
    "serial",      "lanes",     "tile",     "stencil",       "transpose",   "product", "sweep",
    "gpu-threads", "gpu-teams", "gpu-tile", "gpu-transpose", "gpu-product", "in-team", "in-lane",
    "in-thread",   "collapsed", "ordered",  "plain",         "on-host"};

constexpr unsigned in(auto... forms) { return ((1U << static_cast<unsigned>(forms)) | ...); }

constexpr unsigned in_rows = in(Form::Tile, Form::Stencil, Form::Transpose);
constexpr unsigned in_lanes = in_rows | in(Form::Lanes);
constexpr unsigned row_by_row = in_lanes & ~in(Form::Tile);
constexpr unsigned on_cpu = in_lanes | in(Form::Serial);
constexpr unsigned of_sum = in(Form::Product, Form::Sweep);

struct Setting {
  std::string_view name;
  std::variant<bool Schedule::*, unsigned Schedule::*, Schedule::PerAxis Schedule::*> member;
  unsigned forms;
  std::int64_t least = 0;
  std::int64_t most = 1 << 30;
};

// In the order in which they print.
constexpr Setting settings[] = {
    {"threads", &Schedule::threads, on_cpu | of_sum},
    {"axis", &Schedule::axis, in_lanes | in(Form::GpuThreads), 0, 2},
    {"lanes", &Schedule::lanes, in_lanes | of_sum | in(Form::Plain), 2, 64},
    {"interleave", &Schedule::interleave, in_lanes | in(Form::Product), 1, 16},
    {"row-axis", &Schedule::row_axis, in_lanes, 0, 2},
    {"square", &Schedule::square, in(Form::Lanes), 2, 8},
    {"converge", &Schedule::converge, in(Form::Lanes)},
    {"rows", &Schedule::rows, in_rows | of_sum, 2, 16},
    {"unroll", &Schedule::unroll, in(Form::Serial, Form::GpuThreads, Form::InTeam), 1, 16},
    {"jam", &Schedule::jam, in(Form::Serial), 1, 8},
    {"unrolled", &Schedule::unrolled, in(Form::Stencil), 0, 2000},
    {"masked-edges", &Schedule::masked_edges, in_lanes},
    {"strip", &Schedule::strip, in_lanes | in(Form::InLane, Form::Plain), 0, INT64_MAX},
    {"whole-strips", &Schedule::whole_strips, in(Form::Lanes, Form::Tile)},
    {"block", &Schedule::block, on_cpu},
    {"narrow-block", &Schedule::narrow_block, in(Form::Transpose)},
    {"skip", &Schedule::skip, in_lanes},
    {"speculate", &Schedule::speculate, in_lanes},
    {"align", &Schedule::align, in_lanes},
    {"stream", &Schedule::stream, row_by_row},
    {"prefetch", &Schedule::prefetch, row_by_row},
    {"transposed-prefetch", &Schedule::transposed_prefetch, in(Form::Transpose)},
    {"keep", &Schedule::keep, in_lanes, 32},
    {"dot", &Schedule::dot, in(Form::Product), 1, 4},
    {"steps", &Schedule::steps, in(Form::Product), 1},
    {"task-rows", &Schedule::task_rows, of_sum, 1, 4096},
    {"chunk", &Schedule::chunk, of_sum},
    {"pack", &Schedule::pack, in(Form::Tile, Form::Product)},
    {"pack-interleave", &Schedule::pack_interleave, in(Form::Tile), 1, 16},
    {"cells", &Schedule::cells, in(Form::GpuThreads, Form::GpuTile, Form::InTeam), 1, 16},
    {"vectors", &Schedule::vectors, in(Form::GpuThreads, Form::InTeam)},
    {"spread", &Schedule::spread, in(Form::GpuThreads)},
    {"block-threads", &Schedule::block_threads, in(Form::GpuThreads), 1, 256},
    {"merge-in-block", &Schedule::merge_in_block, in(Form::GpuThreads)},
    {"split", &Schedule::split, in(Form::GpuThreads, Form::GpuTeams)},
    {"keep-rows", &Schedule::keep_rows, in(Form::GpuTeams)},
    {"depth", &Schedule::depth, in(Form::GpuTile), 8, 32},
    {"resident-blocks", &Schedule::resident_blocks, in(Form::GpuTile), 1, 8},
    {"tables", &Schedule::tables, on_cpu | in(Form::GpuThreads), 0, 16},
    {"table-cells", &Schedule::table_cells, on_cpu | in(Form::GpuThreads)},
    {"granule", &Schedule::granule, on_cpu, 1},
    {"tasks", &Schedule::tasks, on_cpu | of_sum, 1},
    {"task-work", &Schedule::task_work, on_cpu | of_sum, 1},
    {"fuse", &Schedule::fuse, on_cpu | in(Form::Sweep), 0, 8},
    {"window", &Schedule::window, on_cpu | in(Form::Sweep)},
    {"least-rows", &Schedule::least_rows, in(Form::Tile) | of_sum},
    {"least-columns", &Schedule::least_columns, in(Form::Product)},
    {"least-steps", &Schedule::least_steps, in(Form::Product)},
    {"heavy", &Schedule::heavy, in(Form::Serial)},
    {"vectorized", &Schedule::vectorized, in(Form::Plain)},
    {"copies-cells", &Schedule::copies_cells, in(Form::OnHost)},
};

std::string value_text(bool) { return ""; }
std::string value_text(unsigned number) { return cat('=', number); }
std::string value_text(const Schedule::PerAxis& numbers) {
  return cat('=', numbers[0], ',', numbers[1], ',', numbers[2]);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Schedule whole() {
    Schedule result = schedule(0);
    if (!rest_.empty()) fail("the end");
    return result;
  }

 private:
  static constexpr unsigned deepest = 64;

  [[noreturn]] void fail(std::string_view wanted) const {
    throw Error(cat("the schedule needs ", wanted, rest_.empty() ? " at its end" : cat(" at '", rest_, '\'')));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(char mark) {
    skip_spaces();
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char mark) {
    if (!accept(mark)) fail(cat('\'', mark, '\''));
  }

  std::string_view word() {
    skip_spaces();
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" \t\r\n=,()|"));
    rest_.remove_prefix(found.size());
    return found;
  }

  std::int64_t number(const Setting& setting) {
    const std::string_view digits = word();
    std::int64_t value = 0;
    const auto [end, code] = std::from_chars(digits.begin(), digits.end(), value);
    if (code != std::errc() || end != digits.end() || value < setting.least || value > setting.most)
      throw Error(cat('\'', setting.name, "' is '", digits, "', which is not a whole number from ", setting.least,
                      " to ", setting.most));
    return value;
  }

  static void read(const Setting&, bool& flag) { flag = true; }

  void read(const Setting& setting, unsigned& value) {
    expect('=');
    value = static_cast<unsigned>(number(setting));
  }

  void read(const Setting& setting, Schedule::PerAxis& values) {
    for (std::int64_t& value : values) {
      expect(&value == values.data() ? '=' : ',');
      value = number(setting);
    }
  }

  void read_setting(std::string_view name, Schedule& schedule) {
    std::vector<std::string> known;
    for (const Setting& setting : settings) {
      if ((setting.forms & in(schedule.form)) == 0) continue;
      if (setting.name == name)
        return std::visit([&](auto member) { read(setting, schedule.*member); }, setting.member);
      known.emplace_back(setting.name);
    }
    throw Error(cat("the form '", name_of(schedule.form), "' has no setting '", name, '\'',
                    known.empty() ? "" : "; it has: " + join(known, ", ")));
  }

  Schedule schedule(unsigned depth) {
    if (depth == deepest) throw Error(cat("the schedule nests more than ", deepest, " deep"));
    const std::string_view form = word();
    const auto* known = std::ranges::find(form_names, form);
    if (known == form_names.end())
      throw Error(cat("there is no form '", form, "'; there are: ", join(form_names, ", ")));
    Schedule result{static_cast<Form>(known - form_names.begin())};
    for (std::string_view name = word(); !name.empty(); name = word()) {
      if (name != "inner" && name != "jammed") {
        read_setting(name, result);
        continue;
      }
      expect('(');
      (name == "inner" ? result.inner : result.jammed).push_back(schedule(depth + 1));
      expect(')');
    }
    if (accept('|')) result.otherwise.push_back(schedule(depth + 1));
    return result;
  }

  std::string_view rest_;
};

}  // namespace

bool Schedule::is_in_lanes() const { return (in(form)&in_lanes) != 0; }

std::vector<const Schedule*> alternatives(const Schedule& schedule) {
  std::vector<const Schedule*> all{&schedule};
  while (!all.back()->otherwise.empty()) all.push_back(&all.back()->otherwise.front());
  return all;
}

std::string_view name_of(Form form) { return form_names.at(static_cast<std::size_t>(form)); }

std::string to_text(const Schedule& schedule) {
  const Schedule defaults;
  std::string text(name_of(schedule.form));
  for (const Setting& setting : settings) {
    const auto print = [&](auto member) {
      if (schedule.*member != defaults.*member) text += cat(' ', setting.name, value_text(schedule.*member));
    };
    std::visit(print, setting.member);
  }
  for (const Schedule& inner : schedule.inner) text += cat(" inner(", to_text(inner), ')');
  for (const Schedule& jammed : schedule.jammed) text += cat(" jammed(", to_text(jammed), ')');
  for (const Schedule& otherwise : schedule.otherwise) text += cat(" | ", to_text(otherwise));
  return text;
}

Schedule parse_schedule(std::string_view text) { return Parser(text).whole(); }

}  // namespace vcc::compiler
