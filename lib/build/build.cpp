#include "build/build.hpp"

#include <llvm/ADT/StringExtras.h>
#include <vcc/error.hpp>

#include "build/embed.hpp"
#include "build/generate.hpp"
#include "build/installation.hpp"
#include "build/output_folder.hpp"
#include "build/records.hpp"
#include "support/hash.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

constexpr const char* manifest_name = "manifest";

// Builds of different parts of a tree may share an output folder. Each keeps its own records.
fs::path store_folder(const Selection& selection, const fs::path& output) {
  if (output.empty()) return {};
  std::string scope = selection.objects;
  for (const fs::path& path : selection.only ? std::vector{selection.only->file} : selection.tree.named)
    scope += path.lexically_relative(output).string() + '\n';
  return state_folder(output) / hash_text(scope);
}

// The line of Clang's output that says what is wrong.
std::string first_error(const std::string& errors) {
  for (const llvm::StringRef line : llvm::split(errors, '\n'))
    if (line.contains("error: ")) return line.str();
  return errors;
}

// Messages hold paths from the current folder, so a report that has any is repeated only there.
std::string folder_of(const Report& report) {
  return report.failed || !report.warnings.empty() ? fs::current_path().string() : "";
}

class Builder {
 public:
  Builder(const Selection& selection, Session& session)
      : selection_(selection), session_(session), options_(session.options) {}

  Report run() {
    const SourceList list = list_sources(selection_, options_.embed, session_.inputs);
    report_.database = list.database;
    if (!list.rival_databases.empty())
      report_.warnings.push_back(cat("the flags are those of ", display_path(list.database), ", and not of ",
                                     display_path(list.rival_databases.front()), "; -p chooses"));
    update_.covers_all = !selection_.objects.empty();
    for (const Source& source : list.sources) {
      if (source.role != Role::Member && source.role != Role::Unlisted) continue;
      update_.units[resolved_path(source.command.file)];
      report_.files += source.if_not_included ? 0 : 1;
    }
    if (!selection_.only)
      for (const fs::path& header : selection_.tree.headers) update_.units[header];

    std::vector<fs::path> roots = selection_.tree.roots;
    if (!list.database.empty()) roots.push_back(list.database.parent_path());
    for (const Host& host : options_.hosts) {
      Units units(session_, list.sources,
                  {options_.vcc_include, host.architecture, options_.check, options_.fast_math, roots});
      std::vector<BuiltKernel> kernels = portable_kernels(session_, units, selection_.tree.roots);
      if (!options_.output.empty()) generate_code(session_, kernels, host.levels);
      for (const Unit* unit : units.all()) take_errors(*unit, host.targets);
      for (BuiltKernel& kernel : kernels) take(kernel, host.targets);
      report_.parsed += units.parsed_afresh();
    }
    if (!options_.output.empty()) write();
    report_.files_read = session_.inputs.files_read();
    return std::move(report_);
  }

 private:
  void add_source_errors(const Unit& unit) {
    report_.failed = true;
    if (!llvm::is_contained(report_.source_errors, unit.errors)) report_.source_errors.push_back(unit.errors);
  }

  // Two kinds of processor mostly have the same to say.
  void add_diagnostic(const Diagnostic& diagnostic) {
    report_.failed |= diagnostic.severity == "error";
    std::string text = diagnostic.summary();
    for (const Note& note : diagnostic.notes) text += note.location.text();
    if (said_.insert(text).second) report_.diagnostics.push_back(diagnostic);
  }

  // A file that was parsed only in search of a helper matters if the helper stays missing.
  void take_errors(const Unit& unit, const std::string& targets) {
    if (unit.errors.empty() || !unit.reaches_a_kernel) return;
    const std::string reason = update_.units[unit.file] = first_error(unit.errors);
    if (unit.role == Role::Unlisted) {
      report_.warnings.push_back(cat(display_path(unit.file), " is not in ", display_path(report_.database),
                                     ", and is left out since it does not compile: ", reason));
      return;
    }
    add_source_errors(unit);
    for (const frontend::Kernel& kernel : unit.kernels) {
      const fs::path path = kernel.path.artifact_path(options_.output.string());
      update_.paths[path].refusals.push_back({{kernel.identity.name, {}, "", unit.file}, reason});
      report_.kernels.push_back({kernel.identity.name, targets, path, reason});
    }
  }

  void take(BuiltKernel& kernel, const std::string& targets) {
    for (const Unit* unit : kernel.broken) add_source_errors(*unit);
    for (const Diagnostic& diagnostic : llvm::concat<const Diagnostic>(kernel.warnings, kernel.problems))
      add_diagnostic(diagnostic);
    const std::string refusal = kernel.problems.empty() ? "" : kernel.problems.front().summary();
    report_.kernels.push_back({kernel.identity.name, targets, kernel.artifact, refusal, kernel.compiled});
    if (refusal.empty()) {
      update_.paths[kernel.artifact].entries.push_back(std::move(kernel.entry));
    } else {
      update_.paths[kernel.artifact].refusals.push_back({kernel.identity, refusal});
    }
  }

  void write() {
    // After a failure, a new file would tell Make that all is well.
    if (!options_.embed.empty() && !report_.failed) {
      write_embedding(options_.embed, update_.paths, options_.output, selection_.tree.roots.front());
      session_.inputs.note_output(options_.embed);
    }
    const FolderResult result = update_folder(options_.output, std::move(update_));
    for (const fs::path& file : result.files) session_.inputs.note_output(file);
    for (const Diagnostic& conflict : result.conflicts) add_diagnostic(conflict);
    // It rests on another build's sources, which this one does not watch.
    if (!result.conflicts.empty()) session_.inputs.note_change();
  }

  const Selection& selection_;
  Session& session_;
  const Options& options_;
  Report report_;
  FolderUpdate update_;
  std::set<std::string> said_;
};

}  // namespace

Report build(const Selection& selection, const Options& options, const RunSettings& settings) {
  const std::string compiler = identify_compiler();
  const std::string request = hash_text(to_bytes(selection) + to_bytes(options));
  Store store(store_folder(selection, options.output), !settings.quiet);
  if (const auto record = store.load(compiler + manifest_name)) {
    auto last = from_bytes<Manifest>(*record);
    if (last.request == request + folder_of(last.report) && last.inputs.still_holds()) return std::move(last.report);
  }

  Session session(options, settings, store, compiler);
  Report report = Builder(selection, session).run();
  if (session.is_repeatable()) {
    Manifest manifest{request + folder_of(report), session.inputs.snapshot(), report};
    manifest.report.parsed = 0;
    for (KernelOutcome& kernel : manifest.report.kernels) kernel.compiled = false;
    store.save(compiler + manifest_name, to_bytes(manifest));
    store.sweep();
  }
  return report;
}

bool was_built(const Selection& selection, const fs::path& output) {
  std::error_code ignored;
  return fs::exists(store_folder(selection, output), ignored);
}

}  // namespace vcc::build
