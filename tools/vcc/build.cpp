// vcc build
#include <vcc/error.hpp>

#include <algorithm>
#include <iostream>

#include "build/embed.hpp"
#include "commands.hpp"
#include "edf/metadata.hpp"
#include "support/text.hpp"

namespace vcc::cli {
namespace {

void print_json(const build::Report& report, const fs::path& output) {
  edf::Json kernels = edf::Json::array();
  for (const build::KernelOutcome& kernel : report.kernels) {
    const bool built = kernel.refusal.empty();
    kernels.push_back({{"name", kernel.name},
                       {"artifact", built ? edf::Json(kernel.artifact.string()) : edf::Json()},
                       {"error", built ? edf::Json() : edf::Json(kernel.refusal)}});
  }
  std::cout << edf::dump(
                   {{"ok", !report.failed}, {"output", output.string()}, {"files", report.files}, {"kernels", kernels}},
                   2)
            << '\n';
}

void print_summary(const build::Report& report, const fs::path& output) {
  std::size_t built = 0;
  for (const build::KernelOutcome& kernel : report.kernels) {
    if (!kernel.refusal.empty()) continue;
    std::cout << "  " << kernel.name << " -> " << display_path(kernel.artifact) << '\n';
    ++built;
  }
  if (report.kernels.empty()) return;
  std::cout << "built " << counted(built, "kernel") << " into " << display_path(output);
  if (built != report.kernels.size()) std::cout << "; " << report.kernels.size() - built << " not built";
  std::cout << '\n';
}

}  // namespace

build::Report build_kernels(const build::SourceTree& tree, build::Options options) {
  options.vcc_include = fs::weakly_canonical(installation() / "include");
  if (!fs::exists(options.vcc_include / "vcc/vcc.hpp"))
    throw Error(cat("vcc's headers are not in ", options.vcc_include.string(), "; move an installation as a whole"));
  build::Report report = build::build(tree, options);
  std::cerr << report.diagnostics;
  if (report.kernels.empty() && !report.failed)
    warn(report.files == 0 ? cat("no kernels found: there is no C++ source file in ", display_path(tree.roots.front()))
                           : cat("no kernels found in ", counted(report.files, "source file"),
                                 "; a kernel is a function marked [[device]], and a template counts once it is used"));
  return report;
}

int build_command(const BuildArguments& arguments) {
  std::vector<fs::path> paths(arguments.paths.begin(), arguments.paths.end());
  if (paths.empty()) paths.emplace_back(".");
  const build::SourceTree tree = build::scan_tree(paths);
  const fs::path output =
      arguments.output.empty() ? tree.roots.front() / "vcc-out" : fs::weakly_canonical(fs::absolute(arguments.output));
  if (fs::exists(output) && !fs::is_directory(output))
    throw Error(cat("the output ", display_path(output), " is not a folder"));

  if (const auto old = arguments.embed.empty() ? std::nullopt : read_file(arguments.embed);
      old && !old->empty() && !old->starts_with(build::embedding_mark))
    throw Error(cat("--embed would replace ", arguments.embed, ", which vcc did not write"));

  const build::Report report =
      build_kernels(tree, {output, {}, arguments.flags, arguments.fast_math, arguments.check, arguments.jobs});
  if (!arguments.embed.empty()) save_file(arguments.embed, {build::embedding_source(report, output)});
  if (arguments.json) {
    print_json(report, output);
  } else if (!arguments.quiet) {
    print_summary(report, output);
  }
  return report.failed ? 1 : 0;
}

}  // namespace vcc::cli
