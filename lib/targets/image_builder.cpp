// Which variants an image for threads and lanes gets.
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes/bitcode.hpp"
#include "passes/lanes/prepare.hpp"
#include "passes/link_math.hpp"
#include "passes/plain_loops.hpp"
#include "passes/specialize.hpp"
#include "targets/gpu/image_builder.hpp"
#include "targets/lower.hpp"
#include "targets/native/machine.hpp"
#include "targets/specialised.hpp"
#include "targets/targets.hpp"

namespace vcc::targets {

using namespace llvm;
using namespace passes;
using lanes::Width;

namespace {

class ImageBuilder {
 public:
  ImageBuilder(const edf::Entry& entry, std::unique_ptr<Backend> backend)
      : entry_(entry),
        backend_(std::move(backend)),
        traits_(backend_->traits()),
        module_("kernel", context_),
        image_{traits_.target, traits_.level, {}, {}} {
    context_.setDiscardValueNames(true);
  }

  edf::Image build(std::string* final_ir) {
    if (entry_.checked) {
      add("checked", specialise({}, false), Width::Single);
      return emit(final_ir);
    }
    const std::vector<edf::Pin> pins = dense_pins(edf::parse_signature(entry_.signature));
    if (add_fast_variants(pins, "default", "")) add("overlap", specialise(pins, false), Width::Chosen);
    if (!pins.empty()) add("general", specialise({}, false), Width::Single);
    return emit(final_ir);
  }

  edf::Image build_for(const std::vector<edf::Pin>& pins) {
    add_fast_variants(pins, "specialised", "specialised-");
    return emit(nullptr);
  }

 private:
  // Returns whether they need their arguments not to overlap.
  bool add_fast_variants(const std::vector<edf::Pin>& pins, const std::string& name, const std::string& prefix) {
    // Lanes need no promise about overlap, since iterations are independent. It is asked for only where it let LLVM
    // simplify the body, as by keeping a sum in a register.
    const Specialised dense = specialise(pins, false);
    const Specialised disjoint = specialise(pins, true);
    const Specialised& best = disjoint.fingerprint != dense.fingerprint ? disjoint : dense;
    add(name, best, Width::Chosen);
    if (traits_.has_alternatives) {
      add(prefix + "narrow", best, Width::Narrow);
      add(prefix + "wide", best, Width::Wide);
    }
    return best.disjoint;
  }

  edf::Image emit(std::string* final_ir) {
    backend_->finish(module_);
    for (edf::Variant& variant : image_.variants) report_vectorized_loops(variant);
    if (final_ir != nullptr) raw_string_ostream(*final_ir) << module_;
    image_.code = backend_->emit(module_);
    return std::move(image_);
  }

  Specialised specialise(const std::vector<edf::Pin>& pins, bool disjoint) {
    return {entry_, pins, disjoint, context_, optimizer_};
  }

  void add(const std::string& name, const Specialised& source, Width width) {
    const std::string symbol = variant_symbol(entry_, name);
    edf::Variant variant{name, symbol, source.pins, source.disjoint, {}};

    auto module = CloneModule(*source.module);
    backend_->supply_imports(*module);
    link_math(*module, {traits_.hardware.has_fma, traits_.has_scale, lanes::largest_widened_body}, optimizer_);
    verify(*module, "linking the math library");
    lower(*module, {traits_.hardware, width}, optimizer_, variant);
    const bool is_alternative = width == Width::Narrow || width == Width::Wide;
    if (is_alternative && std::ranges::equal(variant.loops, image_.variants.front().loops, {}, &edf::LoopNote::mapping,
                                             &edf::LoopNote::mapping))
      return;

    module_.getOrInsertFunction(symbol, module->getFunction(symbol)->getFunctionType());
    link_needed(module_, std::move(module));
    image_.variants.push_back(std::move(variant));
  }

  void report_vectorized_loops(edf::Variant& variant) {
    for (Function& function : module_) {
      if (function.getName() != variant.symbol && !function.getName().starts_with(variant.symbol + '.')) continue;
      const std::vector<std::string> vectorized = vectorized_plain_loops(function);
      for (edf::LoopNote& note : variant.loops)
        if (note.mapping.starts_with(ordinary_loop_note) && is_contained(vectorized, note.location))
          note.mapping += "; vectorized by LLVM";
    }
  }

  const edf::Entry& entry_;
  std::unique_ptr<Backend> backend_;
  Traits traits_;
  LLVMContext context_;
  Optimizer optimizer_;
  Module module_;
  edf::Image image_;
};

}  // namespace

edf::Image compile(const edf::Entry& entry, const std::string& level, std::string* final_ir) {
  if (gpu::has_level(level)) return gpu::compile(entry, level, final_ir);
  return ImageBuilder(entry, backend_for(level)).build(final_ir);
}

edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Pin>& pins) {
  if (gpu::has_level(level)) return gpu::specialise(entry, level, pins);
  auto backend = backend_for(level);
  if (backend->traits().target == "native")
    backend = native::backend(native::tuned_for_host(native::level_named(level)));
  return ImageBuilder(entry, std::move(backend)).build_for(pins);
}

}  // namespace vcc::targets
