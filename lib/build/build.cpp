#include "build/build.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include "build/jobs.hpp"
#include "build/linker.hpp"
#include "build/output_folder.hpp"
#include "passes/bitcode.hpp"
#include "passes/builtins.hpp"
#include "passes/pipeline.hpp"
#include "passes/source_map.hpp"
#include "passes/steering.hpp"
#include "passes/work_bound.hpp"
#include "support/text.hpp"
#include "targets/native/target.hpp"

namespace vcc::build {
namespace {

using frontend::Kernel;
using frontend::Unit;

struct Sighting {
  const Unit* unit;
  const Kernel* kernel;
};

// One function, which several files may define through a header.
struct Job {
  std::vector<Sighting> sightings;
  fs::path path;
  edf::Entry entry = {};
  std::vector<Diagnostic> warnings = {};
  std::vector<Diagnostic> diagnostics = {};  // why it has no entry

  const Kernel& kernel() const { return *sightings.front().kernel; }
};

std::vector<Unit> parse_tree(const SourceTree& tree, const Options& options) {
  frontend::ParseOptions parse{options.vcc_include, options.flags};
  if (options.check) parse.flags.emplace_back("-D__VCC_CHECK__");
  llvm::append_range(parse.flags, tree.include_flags());
  std::vector<Unit> units;
  const auto parse_all = [&](const std::vector<fs::path>& files) {
    const std::size_t first = units.size();
    units.resize(first + files.size());
    run_jobs(options.jobs, files.size(),
             [&](std::size_t i) { units[first + i] = frontend::parse_unit(files[i], parse); });
  };
  parse_all(tree.sources);

  // A header is parsed by itself only if nothing includes it, since it may rely on what its includer says first.
  std::vector<fs::path> orphans = tree.kernel_headers;
  std::erase_if(orphans, [&](const fs::path& header) {
    return llvm::any_of(units, [&](const Unit& unit) { return unit.sources.contains(header); });
  });
  parse_all(orphans);
  return units;
}

// The line of Clang's output that says what is wrong.
std::string first_error(const std::string& errors) {
  for (const llvm::StringRef line : llvm::split(errors, '\n'))
    if (line.contains("error: ")) return line.str();
  return errors;
}

std::vector<Job> plan_jobs(const std::vector<Unit>& units, const fs::path& output) {
  std::vector<Sighting> sightings;
  for (const Unit& unit : units)
    for (const Kernel& kernel : unit.kernels)
      if (unit.errors.empty()) sightings.push_back({&unit, &kernel});

  std::vector<Job> jobs;
  std::multimap<fs::path, std::size_t> by_path;
  // A declaration stands for its kernel only if the file that defines it never saw the mark.
  for (const bool definitions : {true, false}) {
    for (const Sighting& sighting : sightings) {
      const Kernel& kernel = *sighting.kernel;
      if (kernel.defined_here != definitions) continue;
      const fs::path path = kernel.path.artifact_path(output.string());
      const auto neighbours = llvm::make_range(by_path.equal_range(path));
      const auto same = llvm::find_if(neighbours, [&](const auto& other) {
        return jobs[other.second].kernel().identity.same_function(kernel.identity);
      });
      if (same != neighbours.end()) {
        if (definitions) jobs[same->second].sightings.push_back(sighting);
      } else if (definitions || llvm::any_of(units, [&](const Unit& unit) {
                   return unit.definitions.contains(kernel.function_symbol);
                 })) {
        by_path.emplace(path, jobs.size());
        jobs.push_back({{sighting}, path});
      }
    }
  }
  return jobs;
}

// A running program knows a kernel by its name and type alone, so all that share those must be the same code.
void check_sightings(const Job& job, const Linker& linker) {
  const auto& [first_unit, first] = job.sightings.front();
  for (const auto& [unit, kernel] : llvm::drop_begin(job.sightings)) {
    const bool compiled = first->problems.empty();
    if (compiled == kernel->problems.empty() &&
        (!compiled || linker.agree({*first_unit, first->function_symbol}, {*unit, kernel->function_symbol})))
      continue;
    throw Refused({first->location,
                   cat("the kernel '", first->identity.name, "' has two different definitions, in ",
                       display_path(first_unit->file), " and in ", display_path(unit->file),
                       ", which a launch cannot tell apart; give one another name or namespace"),
                   {{kernel->location, "the other definition"}}});
  }
  if (!first->problems.empty()) throw Refused(first->problems);
}

void make_entry(Job& job, const Linker& linker, const SourceTree& tree, const Options& options) {
  check_sightings(job, linker);
  const Kernel& kernel = job.kernel();
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  LinkedKernel linked = linker.link(*job.sightings.front().unit, kernel, context);
  for (const Sighting& sighting : job.sightings)
    linked.sources.insert(sighting.unit->sources.begin(), sighting.unit->sources.end());

  const auto files = llvm::make_first_range(linked.sources);
  passes::SourceMap sources({files.begin(), files.end()}, kernel.location);
  job.warnings = passes::make_portable(*linked.module, edf::parse_signature(kernel.signature), sources, options.check);

  edf::Entry& entry = job.entry;
  entry.identity = kernel.identity;
  entry.location = cat(kernel.location.file, ':', kernel.location.line, ':', kernel.location.column);
  entry.signature = kernel.signature;
  entry.parameter_names = kernel.parameter_names;
  entry.fast_math = options.fast_math;
  entry.checked = options.check;
  if (!options.check) {
    entry.work = passes::launch_work(passes::entry_of(*linked.module));
    entry.steering = passes::steering_tensors(*linked.module);
  }
  entry.bitcode = passes::write_bitcode(*linked.module);
  const bool travels_with_tree =
      llvm::any_of(tree.roots, [&](const fs::path& root) { return is_within(options.output, root); });
  for (const auto& [file, hash] : linked.sources)
    entry.sources.push_back(
        {file, travels_with_tree ? fs::path(file).lexically_relative(job.path.parent_path()) : "", hash});
}

template <class Work>
std::vector<Diagnostic> attempt(const Job& job, Work work) {
  try {
    work();
    return {};
  } catch (const Refused& refused) {
    return refused.diagnostics();
  } catch (const std::exception& error) {
    return {{job.kernel().location,
             cat("internal error in vcc while compiling '", job.kernel().identity.name, "': ", error.what())}};
  }
}

void compile(std::vector<Job>& jobs, const std::vector<Unit>& units, const SourceTree& tree, const Options& options) {
  const Linker linker(units);
  std::vector<std::string> levels = targets::native::levels();
  // Checked code has no use for vectors, and every processor has the first level.
  if (options.check) levels.resize(1);
  run_jobs(options.jobs, jobs.size(), [&](std::size_t i) {
    jobs[i].diagnostics = attempt(jobs[i], [&] { make_entry(jobs[i], linker, tree, options); });
    jobs[i].entry.images.resize(levels.size());
  });

  std::vector<std::vector<Diagnostic>> failures(jobs.size() * levels.size());
  run_jobs(options.jobs, failures.size(), [&](std::size_t i) {
    Job& job = jobs[i / levels.size()];
    const std::size_t level = i % levels.size();
    if (job.diagnostics.empty())
      failures[i] = attempt(job, [&] { job.entry.images[level] = targets::native::compile(job.entry, levels[level]); });
  });
  for (std::size_t i = 0; i < failures.size(); ++i)
    if (!failures[i].empty()) jobs[i / levels.size()].diagnostics = failures[i];
}

void report_source_errors(const std::vector<Unit>& units, const fs::path& output, Report& report,
                          FolderUpdate& update) {
  for (const Unit& unit : units) {
    const std::string reason = update.units[unit.file] = first_error(unit.errors);
    if (unit.errors.empty()) continue;
    report.failed = true;
    report.diagnostics += unit.errors;
    for (const Kernel& kernel : unit.kernels) {
      const fs::path path = kernel.path.artifact_path(output.string());
      update.paths[path].refusals.push_back({{kernel.identity.name, {}, "", unit.file}, reason});
      report.kernels.push_back({kernel.identity.name, path, reason});
    }
  }
}

}  // namespace

Report build(const SourceTree& tree, const Options& options) {
  const std::vector<Unit> units = parse_tree(tree, options);
  std::vector<Job> jobs = plan_jobs(units, options.output);
  compile(jobs, units, tree, options);

  Report report;
  report.files = units.size();
  FolderUpdate update;
  report_source_errors(units, options.output, report, update);
  for (Job& job : jobs) {
    const std::string refusal = job.diagnostics.empty() ? "" : job.diagnostics.front().summary();
    report.kernels.push_back({job.kernel().identity.name, job.path, refusal});
    for (const Diagnostic& diagnostic : llvm::concat<const Diagnostic>(job.warnings, job.diagnostics)) {
      report.diagnostics += diagnostic.render();
      report.failed |= diagnostic.severity == std::string_view("error");
    }
    if (refusal.empty()) {
      update.paths[job.path].entries.push_back(std::move(job.entry));
    } else {
      update.paths[job.path].refusals.push_back({job.kernel().identity, refusal});
    }
  }
  update_folder(options.output, std::move(update));
  return report;
}

}  // namespace vcc::build
