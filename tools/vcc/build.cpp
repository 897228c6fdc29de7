// vcc build
#include <unistd.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <iostream>

#include "build/compile_commands.hpp"
#include "build/depfile.hpp"
#include "build/embed.hpp"
#include "build/installation.hpp"
#include "commands.hpp"
#include "edf/json.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::cli {
namespace {

void print_json(const build::Report& report, const fs::path& output) {
  edf::Json kernels = edf::Json::array();
  for (const build::KernelOutcome& kernel : report.kernels) {
    const bool built = kernel.refusal.empty();
    kernels.push_back({{"name", kernel.name},
                       {"target", kernel.targets},
                       {"artifact", built ? edf::Json(kernel.artifact.string()) : edf::Json()},
                       {"compiled", built && kernel.compiled},
                       {"error", built ? edf::Json() : edf::Json(kernel.refusal)}});
  }
  const edf::Json database = report.database.empty() ? edf::Json() : edf::Json(report.database.string());
  std::cout << edf::dump({{"ok", !report.failed},
                          {"output", output.string()},
                          {"compile_commands", database},
                          {"files", report.files},
                          {"parsed", report.parsed},
                          {"kernels", kernels}},
                         2)
            << '\n';
}

void print_summary(const build::Report& report, const fs::path& output) {
  std::size_t compiled = 0;
  std::size_t refused = 0;
  for (const build::KernelOutcome& kernel : report.kernels) {
    refused += kernel.refusal.empty() ? 0 : 1;
    if (!kernel.refusal.empty() || !kernel.compiled) continue;
    std::cout << "  " << kernel.name << (kernel.targets == "native" ? "" : " for " + kernel.targets) << " -> "
              << display_path(kernel.artifact) << '\n';
    ++compiled;
  }
  if (report.kernels.empty()) return;
  std::cout << "built " << counted(compiled, "kernel") << " into " << display_path(output);
  if (!report.database.empty()) std::cout << ", with the flags of " << display_path(report.database);
  if (const std::size_t kept = report.kernels.size() - compiled - refused) std::cout << "; " << kept << " up to date";
  if (refused > 0) std::cout << "; " << refused << " not built";
  std::cout << '\n';
}

// Clang's messages are stored with absolute paths, since the next build may run from another folder.
std::string with_short_paths(std::string errors) {
  const std::string here = fs::current_path() / "";
  errors.insert(0, "\n");
  for (const std::string before : {"\n", "\nIn file included from "})
    for (std::size_t at = 0; here != "/" && (at = errors.find(before + here, at)) != std::string::npos; ++at)
      errors.erase(at + before.size(), here.size());
  return errors.substr(1);
}

build::Selection select(const BuildArguments& arguments) {
  std::vector<fs::path> paths(arguments.paths.begin(), arguments.paths.end());
  if (paths.empty()) paths.emplace_back(".");
  build::Selection selection;
  selection.flags = arguments.flags;
  if (arguments.compiler.line_tables) selection.flags.emplace_back("-g");
  if (!arguments.flags.empty()) selection.folder = fs::current_path();
  if (arguments.objects.empty()) {
    selection.tree = build::scan_tree(paths);
  } else {
    selection.tree.roots = {resolved_path(paths.front())};
    selection.objects = fs::absolute(arguments.objects);
    if (!arguments.peer_objects.empty()) selection.peer_objects = fs::absolute(arguments.peer_objects);
  }
  selection.database_is_named = !arguments.database.empty();
  selection.whole_database = selection.database_is_named && arguments.paths.empty();
  if (selection.database_is_named) {
    selection.databases = {build::compile_commands_in(arguments.database)};
  } else if (!arguments.no_database) {
    selection.databases = build::find_compile_commands(selection.tree);
  }
  return selection;
}

}  // namespace

build::Report build_kernels(const build::Selection& selection, const BuildArguments& arguments,
                            const fs::path& output) {
  const build::Options options{output,
                               arguments.embed.empty() ? fs::path() : resolved_path(arguments.embed),
                               build::installed_headers(),
                               build::hosts_for(arguments.targets, arguments.compiler.check),
                               arguments.compiler.fast_math,
                               arguments.compiler.check};
  const bool show_progress = !arguments.quiet && isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
  build::Report report = build::build(selection, options, {arguments.compiler.limits, show_progress, arguments.quiet});
  for (const std::string& warning : report.warnings) warn(warning);
  for (const std::string& errors : report.source_errors) std::cerr << with_short_paths(errors);
  for (const Diagnostic& diagnostic : report.diagnostics) std::cerr << diagnostic.render();
  if (report.kernels.empty() && !report.failed)
    warn(report.files == 0
             ? cat("no kernels found: there is no C++ source file in ", display_path(selection.tree.roots.front()))
             : cat("no kernels found in ", counted(report.files, "source file"),
                   "; a kernel is a function marked [[device]], and a template counts once it is used"));
  return report;
}

int build_command(const BuildArguments& arguments) {
  const build::Selection selection = select(arguments);
  const fs::path output =
      arguments.output.empty() ? selection.tree.roots.front() / "vcc-out" : resolved_path(arguments.output);
  if (fs::exists(output) && !fs::is_directory(output))
    throw Error(cat("the output ", display_path(output), " is not a folder"));
  if (!arguments.embed.empty()) build::check_embedding_place(arguments.embed);

  const build::Report report = build_kernels(selection, arguments, output);
  if (!arguments.depfile.empty()) {
    const std::string& target = arguments.depfile_target.empty() ? arguments.embed : arguments.depfile_target;
    save_file(arguments.depfile, {build::depfile_text(target.empty() ? arguments.depfile : target, report.files_read)});
  }
  if (arguments.json) {
    print_json(report, output);
  } else if (!arguments.quiet) {
    print_summary(report, output);
  }
  return report.failed ? 1 : 0;
}

}  // namespace vcc::cli
