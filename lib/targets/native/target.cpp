// Which variants an image gets.
#include "targets/native/target.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes/alias_scopes.hpp"
#include "passes/bitcode.hpp"
#include "passes/builtins.hpp"
#include "passes/fingerprint.hpp"
#include "passes/link_math.hpp"
#include "passes/plain_loops.hpp"
#include "passes/specialize.hpp"
#include "targets/native/finish.hpp"
#include "targets/native/lower.hpp"
#include "targets/native/object.hpp"

namespace vcc::targets::native {

using namespace llvm;
using namespace passes;
using lanes::Width;

namespace {

// The kernel, simplified under some preconditions.
struct Specialised {
  std::unique_ptr<Module> module;
  std::vector<edf::Pin> pins;
  bool disjoint;
  std::uint64_t fingerprint;
};

class ImageBuilder {
 public:
  ImageBuilder(const edf::Entry& entry, const Level& level)
      : entry_(entry),
        level_(level),
        machine_(create_machine(level)),
        module_("kernel", context_),
        image_{"native", level.name, {}, {}} {
    context_.setDiscardValueNames(true);
    aim_at(module_, level, *machine_);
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
    if (level_.has_alternatives) {
      add(prefix + "narrow", best, Width::Narrow);
      add(prefix + "wide", best, Width::Wide);
    }
    return best.disjoint;
  }

  edf::Image emit(std::string* final_ir) {
    finish(module_, level_, *machine_);
    for (edf::Variant& variant : image_.variants) note_vectorized_loops(variant);
    if (final_ir != nullptr) raw_string_ostream(*final_ir) << module_;
    image_.code = emit_shared_object(module_, *machine_);
    return std::move(image_);
  }

  Specialised specialise(const std::vector<edf::Pin>& pins, bool disjoint) {
    auto module = read_bitcode(entry_.bitcode, context_);
    Function& kernel = entry_of(*module);
    pin_arguments(kernel, pins);
    add_alias_scopes(kernel, disjoint);
    if (entry_.fast_math) relax_arithmetic(*module);
    simplify_kernel(kernel, optimizer_);
    for (Function& function : *module)
      if (!function.isDeclaration()) tag_plain_loops(function);
    const std::uint64_t fingerprint = Fingerprinter().definition(kernel);
    return {std::move(module), pins, disjoint, fingerprint};
  }

  void add(const std::string& name, const Specialised& source, Width width) {
    // The linker would read what follows an '@' as a version.
    std::string symbol = entry_.identity.name + '.' + name;
    std::ranges::replace(symbol, '@', '_');
    edf::Variant variant{name, symbol, source.pins, source.disjoint, {}};

    auto module = CloneModule(*source.module);
    link_math(*module, {entry_.fast_math, level_.has_fma, level_.has_masks}, optimizer_);
    lower(*module, {level_.hardware, width}, optimizer_, variant);
    const bool is_alternative = width == Width::Narrow || width == Width::Wide;
    if (is_alternative && std::ranges::equal(variant.loops, image_.variants.front().loops, {}, &edf::LoopNote::mapping,
                                             &edf::LoopNote::mapping))
      return;

    aim_at(*module, level_, *machine_);
    module_.getOrInsertFunction(symbol, module->getFunction(symbol)->getFunctionType());
    link_needed(module_, std::move(module));
    image_.variants.push_back(std::move(variant));
  }

  void note_vectorized_loops(edf::Variant& variant) {
    for (Function& function : module_) {
      if (!function.getName().starts_with(variant.symbol)) continue;
      const std::vector<std::string> vectorized = vectorized_plain_loops(function);
      for (edf::LoopNote& note : variant.loops)
        if (note.mapping.starts_with(ordinary_loop_note) && is_contained(vectorized, note.location))
          note.mapping += "; vectorized by LLVM";
    }
  }

  const edf::Entry& entry_;
  const Level& level_;
  std::unique_ptr<TargetMachine> machine_;
  LLVMContext context_;
  Optimizer optimizer_;
  Module module_;
  edf::Image image_;
};

}  // namespace

edf::Image compile(const edf::Entry& entry, const std::string& level, std::string* final_ir) {
  return ImageBuilder(entry, level_named(level)).build(final_ir);
}

edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Pin>& pins) {
  return ImageBuilder(entry, tuned_for_host(level_named(level))).build_for(pins);
}

}  // namespace vcc::targets::native
