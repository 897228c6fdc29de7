// Which variants an image gets.
#include "compiler/image.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/analysis/append_loops.hpp"
#include "compiler/analysis/fingerprint.hpp"
#include "compiler/analysis/neighbours.hpp"
#include "compiler/analysis/stages.hpp"
#include "compiler/codegen/targets.hpp"
#include "compiler/gpu/modules.hpp"
#include "compiler/ir/bitcode.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/plain_loops.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/schedule/search.hpp"
#include "compiler/transform/specialise.hpp"

namespace vcc::compiler {

using namespace llvm;
using edf::GpuBias;

namespace {

struct Preconditions {
  std::vector<edf::Guard> guards = {};
  bool disjoint = false;
  bool may_assume_short = true;
};

// One variant's module, and how far it has come.
struct Draft {
  std::unique_ptr<Module> module;
  Compilation compilation;
};

using Plan = std::vector<Schedule>;

std::string text_of(const Plan& plan) {
  std::string text;
  for (const Schedule& schedule : plan) text += to_text(schedule) + '\n';
  return text;
}

Plan parse_plan(StringRef text) {
  Plan plan;
  for (const StringRef line : split(text, '\n'))
    if (!line.empty()) plan.push_back(parse_schedule(line));
  return plan;
}

class ImageBuilder {
 public:
  ImageBuilder(const edf::Entry& entry, std::unique_ptr<Target> target, const ImageOptions& options)
      : entry_(entry),
        signature_(edf::parse_signature(entry.signature)),
        options_(options),
        chooser_(options.chooser),
        target_(std::move(target)),
        machine_(target_->machine()),
        code_(machine_.is_gpu() ? "kernels" : "kernel", context_),
        control_("control", context_) {
    context_.setDiscardValueNames(!options.observer);
  }

  edf::Image build() && {
    if (entry_.checked) {
      add("checked", {}, Sizing::Smallest);
      return finish();
    }
    const std::vector<edf::Guard> guards = dense_guards(signature_);
    const auto& tensors = signature_.parameters.tensors;
    const bool can_overlap = tensors.size() > 1 && std::ranges::any_of(tensors, &edf::TensorUse::writable);
    const bool disjoint = machine_.is_gpu() ? can_overlap : disjointness_pays(guards);
    add_fast_variants({guards, disjoint}, "default", "");
    // In-place updates are common, so they too get fast code.
    if (disjoint) add("overlap", {guards}, Sizing::Usual);
    if (!guards.empty() || !specialised_once({guards}).compilation.short_slots.empty())
      add("general", {.may_assume_short = false}, Sizing::Smallest);
    return finish();
  }

  edf::Image build_for(const std::vector<edf::Guard>& guards) && {
    add_fast_variants({guards, machine_.is_gpu() || disjointness_pays(guards)}, "specialised", "specialised-");
    return finish();
  }

  Exploration explore(const std::vector<edf::Guard>& guards, const std::string& start, std::set<std::string> tried,
                      std::size_t count) && {
    const Preconditions preconditions{guards, disjointness_pays(guards)};
    const Draft usual = planned("", preconditions, Sizing::Usual);
    const Plan centre = start.empty() ? usual.compilation.schedules : parse_plan(start);
    std::vector<std::string> plans;
    const auto add_plan = [&](const Plan& plan) {
      chooser_ = [&](std::size_t number, const Region&, const Planning&) { return plan[number]; };
      tried.insert(text_of(plan));
      if (is_legal([&] { add(cat("searched-", plans.size()), preconditions, Sizing::Usual); }))
        plans.push_back(text_of(plan));
    };
    add_plan(centre);

    std::vector<std::vector<Schedule>> nearby;
    std::size_t most = 0;
    for (const auto& [region, schedule] : zip_equal(Region::in(usual.compilation.entry()), centre))
      most =
          std::max(most, nearby.emplace_back(nearby_schedules(region, schedule, usual.compilation.planning())).size());
    // The regions take turns.
    for (std::size_t turn = 0; turn < most * centre.size() && plans.size() <= count; ++turn) {
      const std::size_t region = turn % centre.size();
      if (turn / centre.size() >= nearby[region].size()) continue;
      Plan plan = centre;
      plan[region] = nearby[region][turn / centre.size()];
      if (!tried.contains(text_of(plan))) add_plan(plan);
    }
    return {finish(), plans};
  }

 private:
  Draft specialised(const Preconditions& preconditions, const Observer& observer) {
    std::unique_ptr<Module> module = read_bitcode(entry_.bitcode, context_);
    Compilation compilation{.module = module.get(),
                            .optimizer = &optimizer_,
                            .observer = observer,
                            .signature = &signature_,
                            .checked = entry_.checked,
                            .guards = preconditions.guards,
                            .disjoint = preconditions.disjoint,
                            .may_assume_short = preconditions.may_assume_short,
                            .fast_math = entry_.fast_math,
                            .target = target_.get(),
                            .gpu_image = &gpu_image_};
    run_stage(Stage::Specialise, compilation);
    return {std::move(module), std::move(compilation)};
  }

  // Several variants start from each.
  const Draft& specialised_once(const Preconditions& preconditions) {
    const std::tuple key{preconditions.guards.size(), preconditions.disjoint, preconditions.may_assume_short};
    if (!specialised_.contains(key)) specialised_.emplace(key, specialised(preconditions, {}));
    return specialised_.at(key);
  }

  // Lanes need no promise about overlap, since iterations are independent. It is asked for only where it let LLVM
  // simplify the body, as by keeping a sum in a register, or where it lets vcc move a record's fields together, run
  // a plain loop in lanes, or fuse regions.
  bool disjointness_pays(const std::vector<edf::Guard>& guards) {
    const auto outlook = [&](bool disjoint) {
      Function& entry = specialised_once({guards, disjoint}).compilation.entry();
      return std::tuple(Fingerprinter().definition(entry), count_neighbour_sets(entry), count_append_loops(entry),
                        count_fusions(entry));
    };
    return outlook(false) != outlook(true);
  }

  std::string symbol_of(const std::string& variant) const {
    // The linker would read what follows an '@' as a version.
    std::string symbol = entry_.identity.name + '.' + variant;
    std::ranges::replace(symbol, '@', '_');
    return symbol;
  }

  Draft planned(const std::string& name, const Preconditions& preconditions, Sizing sizing) {
    const bool is_watched = options_.observer && options_.variant == name;
    const Draft watched = is_watched ? specialised(preconditions, options_.observer) : Draft{nullptr, {}};
    const Draft& source = is_watched ? watched : specialised_once(preconditions);
    Draft draft{CloneModule(*source.module), source.compilation};
    draft.compilation.module = draft.module.get();
    draft.compilation.symbol = symbol_of(name);
    draft.compilation.sizing = sizing;
    draft.compilation.caches = options_.caches;
    draft.compilation.chooser = chooser_;
    run_stage(Stage::Plan, draft.compilation);
    return draft;
  }

  bool is_wanted(const std::string& name) const { return options_.variant.empty() || options_.variant == name; }

  // Returns the schedules that it has. It is left out if they are those of `unless`.
  std::vector<Schedule> add(const std::string& name, const Preconditions& preconditions, Sizing sizing,
                            const std::vector<Schedule>* unless = nullptr) {
    if (!is_wanted(name)) return {};
    auto [module, compilation] = planned(name, preconditions, sizing);
    if (unless != nullptr && compilation.schedules == *unless) return {};
    run_stage(Stage::Emit, compilation);
    host_ = edf::architecture_named(module->getTargetTriple().getArchName());
    if (machine_.is_gpu()) {
      gpu_image_.entries[compilation.symbol] = {compilation.symbol, GpuBias::None, compilation.late_slots};
      gpu::take_side(control_, CloneModule(*module), gpu::Side::Control);
      gpu::take_side(code_, std::move(module), gpu::Side::Kernels);
    } else {
      code_.getOrInsertFunction(compilation.symbol, module->getFunction(compilation.symbol)->getFunctionType());
      link_needed(code_, std::move(module));
    }
    variants_.push_back({name,
                         compilation.symbol,
                         preconditions.guards,
                         preconditions.disjoint,
                         {},
                         {compilation.short_slots.begin(), compilation.short_slots.end()}});
    reports_.push_back(std::move(compilation.reports));
    return std::move(compilation.schedules);
  }

  void add_fast_variants(const Preconditions& preconditions, const std::string& name, const std::string& prefix) {
    const std::vector<Schedule> usual = add(name, preconditions, Sizing::Usual);
    if (machine_.is_gpu()) return add_biased_variants(prefix);
    if (!machine_.has(Feature::WorthTuning)) return;
    add(prefix + "narrow", preconditions, Sizing::Narrow, &usual);
    add(prefix + "wide", preconditions, Sizing::Wide, &usual);
    // A contraction is a hundred times slower in scalar code, and a race cannot cut a run short.
    if (none_of(usual, [](const Schedule& each) { return each.form == Form::Tile || each.form == Form::Product; }))
      add(prefix + "scalar", preconditions, Sizing::Scalar, &usual);
  }

  // These share the default's code, and differ in how the driver launches it.
  void add_biased_variants(const std::string& prefix) {
    if (gpu_image_.regions.empty() || !options_.variant.empty()) return;
    const edf::Variant usual = variants_.back();
    const auto add_biased = [&](const std::string& name, GpuBias bias) {
      variants_.push_back({name, symbol_of(name), usual.guards, usual.disjoint, {}, usual.short_slots});
      reports_.emplace_back();
      gpu_image_.entries[symbol_of(name)] = {usual.symbol, bias, gpu_image_.entries[usual.symbol].late_slots};
    };
    add_biased(prefix + "narrow", GpuBias::Narrow);
    add_biased(prefix + "wide", GpuBias::Wide);
    if (any_of(gpu_image_.regions, [](const edf::GpuRegion& region) { return region.kernels.size() > 1; }))
      add_biased(prefix + "remapped", GpuBias::OtherForm);
  }

  void finish_module(Module& module, Target& target) {
    Compilation compilation{
        .module = &module, .optimizer = &optimizer_, .observer = options_.observer, .target = &target};
    run_stage(Stage::Finish, compilation);
  }

  std::string generate_for_cpu() {
    finish_module(code_, *target_);
    for (const auto& [variant, reports] : zip(variants_, reports_))
      for (const Function& function : code_)
        if (function.getName() == variant.symbol || function.getName().starts_with(variant.symbol + '.'))
          for (const std::string& location : vectorized_plain_loops(function))
            change_plain_loops(reports, location, [](Schedule& schedule) { schedule.vectorized = true; });
    return target_->generate(code_);
  }

  std::string generate_for_gpu() {
    // Every processor of the host's kind has its first level.
    const std::unique_ptr<Target> host = target_for(edf::machine_named(edf::levels_of(host_).front()));
    finish_module(control_, *host);
    gpu_image_.control = host->generate(control_);
    if (!gpu_image_.regions.empty()) {
      finish_module(code_, *target_);
      gpu_image_.kernels = target_->generate(code_);
    }
    return edf::encode(gpu_image_);
  }

  edf::Image finish() {
    if (variants_.empty()) return {machine_.target, machine_.level, "", {}};
    std::string code = machine_.is_gpu() ? generate_for_gpu() : generate_for_cpu();
    for (const auto& [variant, reports] : zip(variants_, reports_)) variant.loops = to_notes(reports);
    return {machine_.target, machine_.level, std::move(code), std::move(variants_)};
  }

  const edf::Entry& entry_;
  edf::Signature signature_;
  ImageOptions options_;
  Chooser chooser_;
  std::unique_ptr<Target> target_;
  const Machine& machine_;
  LLVMContext context_;
  Optimizer optimizer_;
  std::map<std::tuple<std::size_t, bool, bool>, Draft> specialised_;
  Module code_;     // of all the variants; for a GPU, their kernels
  Module control_;  // of a GPU's variants
  Architecture host_ = Architecture::X86;
  edf::GpuImage gpu_image_;
  std::vector<edf::Variant> variants_;
  std::vector<std::vector<LoopReport>> reports_;  // for each of those
};

ImageBuilder for_this_processor(const edf::Entry& entry, const std::string& level) {
  const Machine& machine = edf::machine_named(level);
  ImageOptions options;
  if (machine.target == std::string_view("native")) options.caches = own_caches();
  return {entry, target_for(machine, Audience::ThisProcessor), options};
}

}  // namespace

edf::Image compile(const edf::Entry& entry, const std::string& level, const ImageOptions& options) {
  return ImageBuilder(entry, target_for(edf::machine_named(level)), options).build();
}

edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Guard>& guards) {
  return for_this_processor(entry, level).build_for(guards);
}

Exploration explore(const edf::Entry& entry, const std::string& level, const std::vector<edf::Guard>& guards,
                    const std::string& centre, const std::set<std::string>& tried, std::size_t count) {
  return for_this_processor(entry, level).explore(guards, centre, tried, count);
}

std::string disassemble(const edf::Image& image) {
  const Machine& machine = edf::machine_named(image.level);
  return target_for(machine)->disassemble(machine.is_gpu() ? edf::decode_gpu_image(image.code).kernels : image.code);
}

}  // namespace vcc::compiler
