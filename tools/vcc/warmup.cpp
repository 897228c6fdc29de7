// vcc warmup
#include <unistd.h>
#include <vcc/error.hpp>

#include <charconv>

#include <iostream>

#include "commands.hpp"
#include "edf/metadata.hpp"
#include "support/table.hpp"
#include "support/text.hpp"
#include "warmup/probe.hpp"

namespace vcc::cli {
namespace {

using edf::Json;

struct Row {
  const warmup::Launch* launch;
  warmup::Outcome outcome;

  const std::string& kernel() const { return launch->kernel->entry.identity.name; }
};

void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) {
    std::cerr << "\r\33[K" << text << std::flush;
  } else if (!text.empty()) {
    std::cerr << text << '\n';
  }
}

std::vector<Row> warm_all(warmup::Warmer& warmer, warmup::Plan& plan, bool quiet) {
  std::vector<Row> rows;
  for (const warmup::Launch& launch : plan.launches) {
    Row row{&launch, {}};
    if (!quiet)
      show_progress(cat('[', &launch - plan.launches.data() + 1, '/', plan.launches.size(), "] ", row.kernel(), ' ',
                        launch.shape));
    row.outcome = warmer.warm(launch);
    if (!row.outcome.winner.empty()) {
      rows.push_back(std::move(row));
    } else {
      plan.omissions.push_back({row.kernel(), cat("at ", launch.shape, ", ", join(row.outcome.notes, "; ")), true});
    }
  }
  if (!quiet) show_progress("");
  return rows;
}

void print_json(const std::vector<Row>& rows, const warmup::Plan& plan, const fs::path& cache) {
  Json launches = Json::array();
  for (const Row& row : rows) {
    const warmup::Outcome& outcome = row.outcome;
    launches.push_back({{"kernel", row.kernel()},
                        {"shape", row.launch->shape},
                        {"winner", outcome.winner},
                        {"gain", outcome.gain},
                        {"cached", outcome.cached},
                        {"executed", outcome.executed},
                        {"notes", outcome.notes},
                        {"searched", outcome.searched},
                        {"tuning_seconds", outcome.tuning_seconds},
                        {"compile_seconds", outcome.compile_seconds}});
  }
  Json omitted = Json::array();
  for (const warmup::Omission& omission : plan.omissions)
    omitted.push_back({{"kernel", omission.kernel}, {"reason", omission.reason}});
  std::cout << edf::dump({{"cache", cache.string()}, {"launches", launches}, {"not_warmed", omitted}}, 2) << '\n';
}

void print_problems(const std::vector<Row>& rows, const warmup::Plan& plan) {
  for (const Row& row : rows)
    for (const std::string& note : row.outcome.notes)
      std::cout << row.kernel() << " at " << row.launch->shape << ": " << note << '\n';
  for (const warmup::Omission& omission : plan.omissions)
    std::cout << omission.kernel << " was not warmed: " << omission.reason << '\n';
}

void print_report(const std::vector<Row>& rows, const warmup::Plan& plan, const fs::path& cache) {
  Table table{{"kernel", "shape", "winner", "gain", ""}};
  std::size_t cached = 0;
  std::size_t executed = 0;
  for (const Row& row : rows) {
    table.push_back({row.kernel(), row.launch->shape, row.outcome.winner, fixed(row.outcome.gain, 2) + 'x',
                     row.outcome.cached ? "cached" : ""});
    cached += row.outcome.cached ? 1 : 0;
    executed += row.outcome.executed ? 1 : 0;
  }
  if (!rows.empty()) std::cout << in_columns(table);
  print_problems(rows, plan);
  std::cout << counted(rows.size(), "shape") << " in " << display_path(cache) << ": " << rows.size() - cached
            << " new, " << cached << " already cached" << (executed != 0 ? cat(", ", executed, " executed") : "")
            << '\n';
}

}  // namespace

std::pair<std::string, std::vector<Index>> parse_axis_option(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals == 0)
    throw Error(cat('\'', text, "' is not NAME=SIZES, as in Row=1,64,4096"));
  std::vector<Index> sizes;
  std::istringstream words(text.substr(equals + 1) + ',');
  for (std::string word; std::getline(words >> std::ws, word, ',');) {
    const char* const last = word.data() + word.find_last_not_of(' ') + 1;
    const auto [end, code] = std::from_chars(word.data(), last, sizes.emplace_back());
    if (code != std::errc() || end != last || sizes.back() < 0)
      throw Error(cat('\'', word, "' in '", text, "' is not a size, which is a whole number from 0"));
  }
  return {text.substr(0, equals), sizes};
}

int warmup_command(const WarmupArguments& arguments) {
  warmup::Sources sources{arguments.folder, {}, {arguments.workloads.begin(), arguments.workloads.end()}};
  for (const std::string& option : arguments.axes) {
    const auto [name, sizes] = parse_axis_option(option);
    std::ranges::copy(sizes, std::back_inserter(sources.axes[name]));
  }
  const detail::DeviceListing device = warmup::probe_device(arguments.device, arguments.folder);
  if (device.info.target != nullptr) {
    sources.target = device.info.target;
    sources.levels = device.levels();
  }
  warmup::Plan plan = warmup::make_plan(sources);
  if (device.info.target == nullptr) {
    plan.launches.clear();
    for (const warmup::Kernel& kernel : plan.kernels)
      plan.omissions.push_back({kernel.entry.identity.name,
                                cat("the device ", device.name, " runs original bodies, which need no warm-up")});
  }

  warmup::Warmer warmer(device, arguments.options);
  const tuning::Cache& cache = warmer.settings().cache;
  const std::vector<Row> rows =
      warm_all(warmer, plan, arguments.quiet || (arguments.json && isatty(STDERR_FILENO) == 0));
  if (arguments.json) {
    print_json(rows, plan, cache.folder());
  } else if (arguments.quiet) {
    print_problems(rows, plan);
  } else {
    print_report(rows, plan, cache.folder());
  }
  if (const std::size_t evicted = warmer.evicted(); evicted != 0)
    warn(cat(evicted, " of these entries did not fit in the cache's ", byte_size(cache.limit()),
             "; raise VCC_CACHE_LIMIT"));
  bool failed = std::ranges::any_of(plan.omissions, &warmup::Omission::is_fault);
  for (const Row& row : rows) {
    const auto& disagreement = row.outcome.disagreement;
    if (!disagreement) continue;
    failed |= disagreement->is_error;
    std::cerr << "vcc: " << (disagreement->is_error ? "error" : "warning") << ": at " << row.launch->shape << ", "
              << disagreement->message << '\n';
  }
  return failed ? 1 : 0;
}

}  // namespace vcc::cli
