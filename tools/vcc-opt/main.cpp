// vcc-opt: runs the compiler's passes on LLVM IR, and prints the IR after each. docs/contributing.md shows its use.
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <vcc/error.hpp>

#include <CLI/CLI.hpp>
#include <iostream>

#include "compiler/codegen/targets.hpp"
#include "compiler/ir/bitcode.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/schedule/plan.hpp"
#include "compiler/transform/specialise.hpp"
#include "steps.hpp"
#include "support/text.hpp"

namespace vcc::opt {
namespace {

using namespace compiler;

struct Arguments {
  std::string file;
  std::vector<std::string> passes;
  std::string level = "x86-64-v3";
  std::vector<std::string> schedules;
  std::string signature;
  std::vector<std::pair<std::size_t, std::int64_t>> guards;
  bool no_overlap = false;
  bool fast_math = false;
  bool check = false;
  bool last_only = false;
  bool list = false;
};

void list_passes() {
  for (const Pass& pass : pipeline()) std::cout << name_of(pass.stage) << ": " << pass.name << '\n';
  for (const Step& step : steps()) std::cout << "on @body: " << step.name << '\n';
}

class Runner {
 public:
  explicit Runner(const Arguments& arguments)
      : arguments_(arguments),
        target_(target_for(edf::machine_named(arguments.level))),
        sources_({}, {arguments.file}),
        compilation_{.module = nullptr,
                     .optimizer = &optimizer_,
                     .signature = &signature_,
                     .sources = &sources_,
                     .checked = arguments.check,
                     .disjoint = arguments.no_overlap,
                     .fast_math = arguments.fast_math,
                     .target = target_.get(),
                     .gpu_image = &gpu_image_} {
    for (const std::string& text : arguments.schedules) schedules_.push_back(parse_schedule(text));
    for (const auto& [slot, value] : arguments.guards) compilation_.guards.push_back({slot, value});
    if (!arguments.signature.empty()) signature_ = edf::parse_signature(arguments.signature);
    module_ = arguments.file.ends_with(".bin") ? read_artifact() : read_ir();
    compilation_.module = module_.get();
    compilation_.observer = [this](const Pass& pass, const llvm::Module&) { show(pass.name); };
    compilation_.chooser = [this](auto... operands) { return choose(operands...); };
  }

  void run() {
    for (const std::string& name : arguments_.passes) run(name);
    if (arguments_.last_only || arguments_.passes.empty()) llvm::outs() << *module_;
    for (const Diagnostic& warning : compilation_.warnings) std::cerr << warning.render();
  }

 private:
  std::unique_ptr<llvm::Module> read_ir() {
    llvm::SMDiagnostic problem;
    std::unique_ptr<llvm::Module> module = llvm::parseIRFile(arguments_.file, problem, context_);
    if (!module)
      throw Error(cat(arguments_.file, ':', std::max(problem.getLineNo(), 0), ": ", problem.getMessage().str()));
    verify(*module, "reading it");
    return module;
  }

  // The portable IR of its first kernel, under the preconditions of its default variant.
  std::unique_ptr<llvm::Module> read_artifact() {
    const std::optional<std::string> bytes = read_file(arguments_.file);
    if (!bytes) throw Error(cat("cannot read ", arguments_.file));
    const edf::Entry entry = edf::decode(*bytes).entries.at(0);
    signature_ = edf::parse_signature(entry.signature);
    llvm::append_range(compilation_.guards, dense_guards(signature_));
    compilation_.disjoint |= !entry.images.empty() && entry.images.front().variants.front().disjoint;
    compilation_.fast_math |= entry.fast_math;
    return read_bitcode(entry.bitcode, context_);
  }

  Schedule choose(std::size_t number, const Region& region, const Planning& planning) const {
    const std::vector<Candidate> all = candidates(region, planning);
    for (const Candidate& candidate : all)
      llvm::outs() << "; Region " << number << " could be, at cost " << cat(candidate.cost) << ": "
                   << to_text(candidate.schedule) << '\n';
    const Schedule& chosen = number < schedules_.size() ? schedules_[number] : all.front().schedule;
    llvm::outs() << "; Region " << number << " is: " << to_text(chosen) << '\n';
    return chosen;
  }

  void show(std::string_view name) const {
    if (!arguments_.last_only) llvm::outs() << "; After " << name << '\n' << *module_ << '\n';
  }

  void run(const std::string& name) {
    std::vector<std::string> known;
    for (const Pass& pass : pipeline()) {
      if (name == name_of(pass.stage)) return run_stage(pass.stage, compilation_);
      known.emplace_back(pass.name);
      if (name != pass.name) continue;
      if (!pass.applies(compilation_))
        throw Error(cat("the pass '", name, "' does not run with this --level, --check and --fast-math"));
      return run_pass(pass, compilation_);
    }
    for (const Step& step : steps()) {
      if (name == step.name) return run(step);
      known.emplace_back(step.name);
    }
    throw Error(cat("there is no pass '", name, '\'', nearest_hint(name, known)));
  }

  void run(const Step& step) {
    llvm::Function* body = module_->getFunction("body");
    if (body == nullptr || body->isDeclaration() || body->arg_size() < Region::first_body_capture)
      throw Error(
          cat("'", step.name, "' needs a function @body, with three indices and a pointer as its first parameters"));
    step.run(*body, schedules_.empty() ? parse_schedule("lanes lanes=4") : schedules_.front(), compilation_);
    verify(*module_, step.name);
    show(step.name);
  }

  const Arguments& arguments_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<Target> target_;
  Optimizer optimizer_;
  SourceMap sources_;
  edf::Signature signature_;
  edf::GpuImage gpu_image_;
  std::vector<Schedule> schedules_;
  Compilation compilation_;
};

void add_options(CLI::App& app, Arguments& arguments) {
  app.add_option("FILE", arguments.file, "LLVM IR, as text or bitcode; or an artifact, for its portable IR");
  app.add_option("-p,--passes", arguments.passes, "Passes or whole stages, with commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--level", arguments.level, "The machine (default: x86-64-v3)");
  app.add_option("--schedule", arguments.schedules, "Force this on the next top-level region")->allow_extra_args(false);
  app.add_option("--signature", arguments.signature, "The kernel's, as an artifact has it");
  app.add_option("--guard", arguments.guards, "An argument slot, and the value that it may be assumed to hold")
      ->allow_extra_args(false);
  app.add_flag("--no-overlap", arguments.no_overlap, "Assume that the tensors do not overlap");
  app.add_flag("--fast-math", arguments.fast_math, "As for vcc build");
  app.add_flag("--check", arguments.check, "As for vcc build");
  app.add_flag("--last", arguments.last_only, "Print the IR only after the last pass");
  app.add_flag("--list", arguments.list, "List the passes in their order, each after its stage");
  app.footer("Example:\n  vcc-opt vcc-out/demo/axpy.bin -p specialise,plan,emit --schedule 'lanes lanes=4' --last");
}

}  // namespace
}  // namespace vcc::opt

int main(int argc, char** argv) {
  vcc::opt::Arguments arguments;
  CLI::App app("Runs vcc's passes on LLVM IR, and prints the IR after each.");
  vcc::opt::add_options(app, arguments);
  try {
    app.parse(argc, argv);
    if (!arguments.list && arguments.file.empty()) throw CLI::RequiredError("FILE");
    arguments.list ? vcc::opt::list_passes() : vcc::opt::Runner(arguments).run();
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const vcc::Refused& refused) {
    for (const vcc::Diagnostic& diagnostic : refused.diagnostics()) std::cerr << diagnostic.render();
  } catch (const std::exception& error) {
    llvm::outs().flush();
    std::cerr << "vcc-opt: error: " << error.what() << '\n';
  }
  return 1;
}
