#include "build/kernels.hpp"

#include <llvm/IR/Module.h>

#include <deque>

#include "build/linker.hpp"
#include "build/records.hpp"
#include "compiler/analysis/data_dependent_control.hpp"
#include "compiler/analysis/work_bound.hpp"
#include "compiler/ir/bitcode.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/pipeline.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

using frontend::Kernel;
using Symbols = std::vector<const frontend::Symbol*>;

struct Occurrence {
  const Unit* unit;
  const Kernel* kernel;
};

// One function, which several files may define through a header.
struct Job {
  std::vector<Occurrence> occurrences;
  fs::path path;
  std::vector<Diagnostic> warnings = {};
  Reach reach = {};

  const Unit& unit() const { return *occurrences.front().unit; }
  const Kernel& kernel() const { return *occurrences.front().kernel; }
};

void add_occurrence(Job& job, const Occurrence& occurrence) {
  if (occurrence.unit->role == job.unit().role) return job.occurrences.push_back(occurrence);
  if (occurrence.kernel->location == job.kernel().location) return;
  job.warnings.push_back({occurrence.kernel->location,
                          cat("this '", job.kernel().identity.name,
                              "' is not compiled, since its file is not in the compile database and another is"),
                          {{job.kernel().location, "the one that is compiled"}},
                          "warning"});
}

std::vector<Job> plan_jobs(const std::vector<const Unit*>& units, const fs::path& output) {
  std::vector<Job> jobs;
  std::multimap<fs::path, std::size_t> by_path;
  const auto add = [&](const Occurrence& occurrence) {
    const fs::path path = occurrence.kernel->path.artifact_path(output.string());
    for (const auto& [same_path, other] : llvm::make_range(by_path.equal_range(path))) {
      if (!jobs[other].kernel().identity.same_function(occurrence.kernel->identity)) continue;
      if (occurrence.kernel->defined_here) add_occurrence(jobs[other], occurrence);
      return;
    }
    by_path.emplace(path, jobs.size());
    jobs.push_back({{occurrence}, path});
  };
  // A declaration stands for its kernel only if the file that defines it never saw the mark.
  for (const bool definitions : {true, false})
    for (const Role role : {Role::Member, Role::Unlisted})
      for (const Unit* unit : units)
        for (const Kernel& kernel : unit->kernels)
          if (unit->role == role && unit->errors.empty() && kernel.defined_here == definitions) add({unit, &kernel});
  return jobs;
}

// A kernel that is only declared here may be defined in a library, or in a file that another build has.
bool is_built_elsewhere(const Job& job, const Linker& linker) {
  if (job.kernel().defined_here) return false;
  const Unit* definer = linker.definer_of(job.kernel().function_symbol);
  return definer == nullptr || llvm::any_of(definer->kernels, [&](const Kernel& kernel) {
           return kernel.identity.same_function(job.kernel().identity);
         });
}

// A running program knows a kernel by its name and type alone, so all that share those must be the same code.
void check_occurrences(const Job& job, const Linker& linker) {
  const auto& [first_unit, first] = job.occurrences.front();
  for (const auto& [unit, kernel] : llvm::drop_begin(job.occurrences)) {
    const bool compiled = first->problems.empty();
    if (compiled == kernel->problems.empty() &&
        (!compiled || linker.agree({*first_unit, first->function_symbol}, {*unit, kernel->function_symbol})))
      continue;
    throw Refused({first->location,
                   cat("the kernel '", first->identity.name, "' has two different definitions, ",
                       in_both(*first_unit, *unit), ", which a launch cannot tell apart; ",
                       first->location == kernel->location
                           ? "give both the same macros, or build each program's files by themselves"
                           : "give one another name or namespace"),
                   {{kernel->location, "the other definition"}}});
  }
  if (!first->problems.empty()) throw Refused(first->problems);
}

class KernelBuilder {
 public:
  KernelBuilder(Session& session, Units& units, const std::vector<fs::path>& roots)
      : session_(session),
        options_(session.options),
        units_(units),
        travels_with_tree_(
            llvm::any_of(roots, [&](const fs::path& root) { return is_within(options_.output, root); })) {}

  std::vector<BuiltKernel> portable_kernels() {
    units_.add_kernels();
    jobs_ = plan_jobs(units_.all(), options_.output);
    for (;;) {
      find_likely_helpers();
      std::vector<BuiltKernel> kernels;
      const Symbols lacking = make_portable(kernels);
      // Only for a kernel that would fail without: a call that flattening removes needs no body.
      const auto search = [&](Search depth) {
        return units_.add_definers(lacking, depth, true) || units_.add_definers(lacking, depth, false);
      };
      if (!search(Search::Mentioned) && !search(Search::Possible)) return kernels;
    }
  }

 private:
  void find_likely_helpers() {
    for (bool grew = true; grew;) {
      linker_.emplace(units_.all());
      Symbols shared;
      Symbols missing;
      for (Job& job : jobs_) {
        job.reach = {};
        for (const auto& [unit, kernel] : job.occurrences) {
          job.reach.units.insert(unit);
          if (kernel->problems.empty()) linker_->add_reach({*unit, kernel->entry_symbol}, job.reach);
        }
        llvm::append_range(shared, job.reach.shared);
        llvm::append_range(missing, job.reach.missing);
      }
      grew = units_.add_definers(shared, Search::Likely, true) || units_.add_definers(missing, Search::Likely, false);
    }
  }

  std::string key_of(const Job& job) const {
    std::set<std::string> digests;
    for (const Unit* unit : job.reach.units) digests.insert(cat(unit->digest, static_cast<int>(unit->role)));
    return cat(job.unit().digest, &job.kernel() - job.unit().kernels.data(), ' ', join(digests, " "), job.path,
               travels_with_tree_, options_.fast_math, options_.check);
  }

  // Returns the symbols for whose lack kernels were refused.
  Symbols make_portable(std::vector<BuiltKernel>& kernels) {
    std::vector<const Job*> jobs;
    std::vector<Task> tasks;
    std::deque<double> seconds;
    for (const Job& job : jobs_) {
      if (is_built_elsewhere(job, *linker_)) continue;
      jobs.push_back(&job);
      tasks.push_back({key_of(job),
                       "linking " + job.kernel().identity.name,
                       [&] { return to_bytes(link(job)); },
                       {},
                       &seconds.emplace_back()});
    }

    Symbols lacking;
    for (const auto& [job, result, spent] : llvm::zip(jobs, session_.perform(tasks), seconds)) {
      BuiltKernel& built = kernels.emplace_back(BuiltKernel{job->kernel().identity, job->kernel().location, job->path});
      Portable portable = result.failed ? Portable() : from_bytes<Portable>(result.text);
      if (result.failed) portable.problems = {built.compiler_fault(result.text)};
      built.seconds = spent;
      built.entry = std::move(portable.entry);
      built.warnings = job->warnings;
      llvm::append_range(built.warnings, portable.warnings);
      built.problems = std::move(portable.problems);
      check_outside_definitions(*job, built);
      if (std::ranges::none_of(built.problems, &Diagnostic::lacks_definition)) continue;
      llvm::append_range(lacking, job->reach.missing);
      for (const frontend::Symbol* symbol : job->reach.missing)
        llvm::append_range(built.broken, units_.broken_definers(*symbol));
    }
    return lacking;
  }

  // A file outside the program may hold an old copy of what the program's own file was meant to define.
  void check_outside_definitions(const Job& job, BuiltKernel& built) {
    for (const frontend::Symbol* symbol : job.reach.shared) {
      const Unit* definer = symbol->defined ? nullptr : linker_->definer_of(symbol->name);
      if (definer == nullptr || is_in_program(definer->role) || !is_in_program(job.unit().role)) continue;
      const std::string needs =
          cat("the kernel '", built.identity.name, "' needs '", compiler::source_name(symbol->name), '\'');
      for (const Unit* unit : units_.broken_definers(*symbol)) {
        if (!is_in_program(unit->role)) continue;
        built.broken.push_back(unit);
        built.problems.push_back(
            {built.location, cat(needs, " from ", unit->file.string(), ", which does not compile")});
      }
      if (built.problems.empty() && definer->role == Role::Unlisted)
        built.warnings.push_back({built.location,
                                  needs + ", and takes it from a file that is not in the compile database",
                                  {{definer->find(symbol->name)->location, "defined here"}},
                                  "warning"});
    }
  }

  Portable link(const Job& job) const {
    try {
      check_occurrences(job, *linker_);
      llvm::LLVMContext context;
      context.setDiscardValueNames(true);
      LinkedKernel linked = linker_->link(job.unit(), job.kernel(), context);
      for (const Occurrence& occurrence : job.occurrences)
        linked.sources.insert(occurrence.unit->sources.begin(), occurrence.unit->sources.end());

      const auto files = llvm::make_first_range(linked.sources);
      compiler::SourceMap sources({files.begin(), files.end()}, job.kernel().location);
      const edf::Signature signature = edf::parse_signature(job.kernel().signature);
      compiler::Optimizer optimizer;
      compiler::Compilation compilation{.module = linked.module.get(),
                                        .optimizer = &optimizer,
                                        .signature = &signature,
                                        .sources = &sources,
                                        .checked = options_.check,
                                        .line_tables = job.unit().line_tables};
      compiler::run_stage(compiler::Stage::Flatten, compilation);
      compiler::run_stage(compiler::Stage::Outline, compilation);
      return {entry_of(job, linked, std::move(compilation.formats)), std::move(compilation.warnings), {}};
    } catch (const Refused& refused) {
      return {{}, {}, refused.diagnostics()};
    }
  }

  edf::Entry entry_of(const Job& job, const LinkedKernel& linked, std::vector<std::string> formats) const {
    const Kernel& kernel = job.kernel();
    edf::Entry entry;
    entry.identity = kernel.identity;
    entry.location = cat(kernel.location.file, ':', kernel.location.line, ':', kernel.location.column);
    entry.signature = kernel.signature;
    entry.parameter_names = kernel.parameter_names;
    entry.records = kernel.records;
    entry.fast_math = options_.fast_math;
    entry.checked = options_.check;
    if (!options_.check) {
      entry.work = compiler::launch_work(compiler::entry_of(*linked.module));
      entry.controlling = compiler::control_tensors(*linked.module);
      // printf's buffer is no tensor.
      std::erase(*entry.controlling, edf::parse_signature(entry.signature).parameters.slots);
      entry.depends_on_order = compiler::depends_on_order(*linked.module);
    }
    entry.formats = std::move(formats);
    entry.bitcode = compiler::write_bitcode(*linked.module);
    for (const auto& [file, hash] : linked.sources)
      entry.sources.push_back(
          {file, travels_with_tree_ ? fs::path(file).lexically_relative(job.path.parent_path()) : "", hash});
    return entry;
  }

  Session& session_;
  const Options& options_;
  Units& units_;
  bool travels_with_tree_;
  std::vector<Job> jobs_;
  std::optional<Linker> linker_;
};

}  // namespace

Diagnostic BuiltKernel::compiler_fault(const std::string& cause) const {
  return {location, cat("vcc could not compile the kernel '", identity.name, "': ", cause)};
}

std::vector<BuiltKernel> portable_kernels(Session& session, Units& units, const std::vector<fs::path>& roots) {
  return KernelBuilder(session, units, roots).portable_kernels();
}

}  // namespace vcc::build
