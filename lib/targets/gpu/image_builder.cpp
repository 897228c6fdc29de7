#include "targets/gpu/image_builder.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes/bitcode.hpp"
#include "passes/builtins.hpp"
#include "passes/plain_loops.hpp"
#include "passes/region.hpp"
#include "passes/specialize.hpp"
#include "support/text.hpp"
#include "targets/backend.hpp"
#include "targets/callbacks.hpp"
#include "targets/gpu/constants.hpp"
#include "targets/gpu/control.hpp"
#include "targets/gpu/expand.hpp"
#include "targets/gpu/regions.hpp"
#include "targets/imports.hpp"
#include "targets/nvptx/nvptx.hpp"
#include "targets/scoped_options.hpp"
#include "targets/specialised.hpp"
#include "targets/spirv/spirv.hpp"
#include "targets/targets.hpp"

namespace vcc::targets::gpu {

using namespace llvm;
using namespace passes;
using edf::GpuBias;

namespace {

struct Platform {
  const char* target;
  const char* level;
  Hardware hardware;
  std::string (*emit)(Module&, TargetMachine&);
};

constexpr unsigned cuda_tiles[] = {8, 4, 2};
constexpr unsigned opencl_tiles[] = {4};
const Platform platforms[] = {{"cuda", cuda_level, {true, 512, cuda_tiles}, nvptx::emit},
                              {"opencl", opencl_level, {false, 256, opencl_tiles}, spirv::emit}};

const Platform* platform_of(const std::string& level) {
  const auto* found = std::ranges::find(platforms, level, &Platform::level);
  return found != std::end(platforms) ? found : nullptr;
}

class ImageBuilder {
 public:
  ImageBuilder(const edf::Entry& entry, const Platform& platform)
      : entry_(entry), platform_(platform), control_("control", context_), kernels_("kernels", context_) {
    context_.setDiscardValueNames(true);
  }

  edf::Image build(std::string* final_ir) {
    const edf::Signature signature = edf::parse_signature(entry_.signature);
    const std::vector<edf::Pin> pins = dense_pins(signature);
    const auto& tensors = signature.parameters.tensors;
    const bool can_overlap = tensors.size() > 1 && std::ranges::any_of(tensors, &edf::TensorUse::writable);
    add_fast_variants(pins, can_overlap, "default", "");
    // In-place updates are common, so they too get vectors.
    if (can_overlap) add("overlap", pins, false, true);
    if (!pins.empty()) add("general", {}, false, false);
    return emit(final_ir);
  }

  edf::Image build_for(const std::vector<edf::Pin>& pins) {
    add_fast_variants(pins, true, "specialised", "specialised-");
    return emit(nullptr);
  }

 private:
  // These share their code, and differ in how the driver launches it.
  void add_fast_variants(const std::vector<edf::Pin>& pins, bool disjoint, const std::string& name,
                         const std::string& prefix) {
    add(name, pins, disjoint, true);
    const edf::Variant usual = variants_.back();
    const auto add_biased = [&](const char* suffix, GpuBias bias) {
      edf::Variant& variant = variants_.emplace_back(usual);
      variant.name = prefix + suffix;
      variant.symbol = variant_symbol(entry_, variant.name);
      variant.loops.clear();
      image_.entries[variant.symbol] = {usual.symbol, bias};
    };
    if (image_.regions.empty()) return;
    add_biased("narrow", GpuBias::Narrow);
    add_biased("wide", GpuBias::Wide);
    if (any_of(image_.regions, [](const edf::GpuRegion& region) { return region.kernels.size() > 1; }))
      add_biased("remapped", GpuBias::OtherMapping);
  }

  // Leaves the kernel and its regions with no call but of a builtin or an intrinsic, and with no constants.
  void make_whole(Module& module) {
    link_imports(module);
    link_math(module, {.has_fma = true}, optimizer_);
    Function& kernel = entry_of(module);
    SmallVector<Function*> functions{&kernel};
    for (const Region& region : all_regions(kernel)) functions.append({&region.body(), region.merge()});
    for (Function* function : functions) {
      if (function == nullptr) continue;
      const std::size_t blocks = function->size();
      inline_calls(*function);
      if (function->size() != blocks) optimizer_.simplify(*function);
      // The host's calling convention passes two floats as a vector.
      if (function != &kernel) optimizer_.run(*function, "scalarizer<load-store>");
    }
    optimizer_.run(module, "globaldce");
    pool_constants(module, image_);
    verify(module, "linking the math library");
  }

  void add(const std::string& name, const std::vector<edf::Pin>& pins, bool disjoint, bool is_fast) {
    edf::Variant variant{name, variant_symbol(entry_, name), pins, disjoint, {}};
    std::unique_ptr<Module> module = Specialised(entry_, pins, disjoint, context_, optimizer_).module;
    host_ = module->getTargetTriple().getArchName();
    for (const auto& [location, reason] : ordered_loops(*module))
      variant.loops.push_back({location, "in order, because " + reason});
    make_whole(*module);
    Function& kernel = entry_of(*module);
    const std::vector<std::string> control_loops = plain_loops(kernel);
    lower_regions(kernel, platform_.hardware, is_fast, optimizer_, image_, variant.loops);

    inline_calls(kernel);
    const std::vector<std::string> slow_loops = reach_device_memory(kernel);
    for (const std::string& location : slow_loops) variant.loops.push_back({location, std::string(slow_loop_note)});
    for (const std::string& location : control_loops)
      if (!is_contained(slow_loops, location)) variant.loops.push_back({location, "a plain loop, on the host"});
    Function& control = wrap_entry(kernel, variant.symbol);
    inline_calls(control);
    lower_callbacks(control);
    optimizer_.run(*module, "globaldce");
    StripDebugInfo(*module);
    verify(*module, "lowering");

    take(control_, CloneModule(*module), false);
    take(kernels_, std::move(module), true);
    image_.entries[variant.symbol] = {variant.symbol, GpuBias::None};
    variants_.push_back(std::move(variant));
  }

  static void take(Module& whole, std::unique_ptr<Module> part, bool kernels) {
    for (const Function& function : *part)
      if (!function.isDeclaration() && (function.getCallingConv() == CallingConv::PTX_Kernel) == kernels)
        whole.getOrInsertFunction(function.getName(), function.getFunctionType());
    link_needed(whole, std::move(part));
  }

  void emit_kernels(std::string* final_ir) {
    if (image_.regions.empty()) return;
    const std::unique_ptr<TargetMachine> machine = nvptx::machine();
    kernels_.setTargetTriple(machine->getTargetTriple());
    kernels_.setDataLayout(machine->createDataLayout());
    Optimizer optimizer(machine.get());
    for (Function& kernel : kernels_) {
      if (kernel.isDeclaration()) continue;
      kernel.setPersonalityFn(nullptr);
      optimizer.run(kernel, "sroa,early-cse,simplifycfg");
      expand_for_device(kernel);
      optimizer.run(kernel,
                    "sroa,infer-address-spaces,combine,simplifycfg,correlated-propagation,"
                    "loop-mssa(licm),gvn<no-pre;no-load-pre>,combine,adce,simplifycfg");
    }
    optimizer.run(kernels_, "globaldce,strip-dead-prototypes");
    for (const Function& function : kernels_)
      if (function.isDeclaration() && !function.isIntrinsic())
        throw std::runtime_error(
            cat("its code would need '", function.getName().str(), "', which a GPU does not have"));
    if (final_ir != nullptr) raw_string_ostream(*final_ir) << kernels_;
    // A GPU has no helpers for 128-bit integers.
    const ScopedOptions options{{"expand-div-rem-bits", "64"}, {"expand-fp-convert-bits", "64"}};
    image_.kernels = platform_.emit(kernels_, *machine);
  }

  edf::Image emit(std::string* final_ir) {
    // Every processor of the host's kind has its first level.
    const std::unique_ptr<Backend> host = backend_for(native_levels(host_).front());
    host->finish(control_);
    if (final_ir != nullptr) raw_string_ostream(*final_ir) << control_;
    image_.control = host->emit(control_);
    emit_kernels(final_ir);
    return {platform_.target, platform_.level, edf::encode(image_), std::move(variants_)};
  }

  const edf::Entry& entry_;
  const Platform& platform_;
  LLVMContext context_;
  Optimizer optimizer_;
  Module control_;
  Module kernels_;
  std::string host_;
  edf::GpuImage image_;
  std::vector<edf::Variant> variants_;
};

}  // namespace

bool has_level(const std::string& level) { return platform_of(level) != nullptr; }

edf::Image compile(const edf::Entry& entry, const std::string& level, std::string* final_ir) {
  return ImageBuilder(entry, *platform_of(level)).build(final_ir);
}

edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Pin>& pins) {
  return ImageBuilder(entry, *platform_of(level)).build_for(pins);
}

std::string disassemble(const edf::Image& image) {
  const std::string kernels = edf::decode_gpu_image(image.code).kernels;
  return image.level == cuda_level ? kernels : spirv::as_words(kernels);
}

}  // namespace vcc::targets::gpu
