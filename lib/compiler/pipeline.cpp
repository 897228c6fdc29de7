#include "compiler/pipeline.hpp"

#include <llvm/IR/DebugInfo.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/codegen/dot_instructions.hpp"
#include "compiler/codegen/freeze_layout.hpp"
#include "compiler/codegen/lane_instructions.hpp"
#include "compiler/codegen/merge_prefetches.hpp"
#include "compiler/codegen/nvptx.hpp"
#include "compiler/codegen/spirv/legalise.hpp"
#include "compiler/codegen/wide_masks.hpp"
#include "compiler/codegen/workarounds/common.hpp"
#include "compiler/codegen/workarounds/hexagon.hpp"
#include "compiler/codegen/workarounds/loop_vectorizer.hpp"
#include "compiler/codegen/workarounds/spirv.hpp"
#include "compiler/codegen/workarounds/x86.hpp"
#include "compiler/codegen/x86_instructions.hpp"
#include "compiler/gpu/constants.hpp"
#include "compiler/gpu/expand.hpp"
#include "compiler/gpu/modules.hpp"
#include "compiler/gpu/narrow_indices.hpp"
#include "compiler/ir/device_constants.hpp"
#include "compiler/ir/line_tables.hpp"
#include "compiler/ir/loop_marks.hpp"
#include "compiler/ir/plain_loops.hpp"
#include "compiler/portable/check_body.hpp"
#include "compiler/portable/directives.hpp"
#include "compiler/portable/flatten.hpp"
#include "compiler/portable/forget_dead_values.hpp"
#include "compiler/portable/instrument.hpp"
#include "compiler/portable/isolate.hpp"
#include "compiler/portable/loosen_symbols.hpp"
#include "compiler/portable/lower_exceptions.hpp"
#include "compiler/portable/lower_printf.hpp"
#include "compiler/portable/outline_regions.hpp"
#include "compiler/portable/place_failures.hpp"
#include "compiler/portable/recursion.hpp"
#include "compiler/portable/reuse_products.hpp"
#include "compiler/portable/translate_min_max.hpp"
#include "compiler/portable/trust_complex_products.hpp"
#include "compiler/portable/unify_axes.hpp"
#include "compiler/transform/channels.hpp"
#include "compiler/transform/collapse_nests.hpp"
#include "compiler/transform/expand_powers.hpp"
#include "compiler/transform/expand_quotients.hpp"
#include "compiler/transform/expose_appends.hpp"
#include "compiler/transform/expose_products.hpp"
#include "compiler/transform/flatten_for_gpu.hpp"
#include "compiler/transform/ignore_nan.hpp"
#include "compiler/transform/invariant_loads.hpp"
#include "compiler/transform/link_imports.hpp"
#include "compiler/transform/link_math.hpp"
#include "compiler/transform/open_short_loops.hpp"
#include "compiler/transform/small_tensors.hpp"
#include "compiler/transform/specialise.hpp"
#include "compiler/transform/split_values.hpp"
#include "compiler/transform/unwrap_indices.hpp"
#include "compiler/widen/prepare.hpp"

namespace vcc::compiler {
namespace {

using llvm::Function;
using llvm::Module;
using Run = std::function<void(Compilation&)>;

// When a pass applies.
bool always(const Compilation&) { return true; }
bool checked(const Compilation& c) { return c.checked; }
bool unchecked(const Compilation& c) { return !c.checked; }
bool fast_math(const Compilation& c) { return c.fast_math; }

template <Architecture... Any>
bool on(const Compilation& c) {
  return ((c.machine().architecture == Any) || ...);
}

using enum Architecture;
constexpr auto on_native = on<X86, AArch64>;
constexpr auto on_cpu = on<X86, AArch64, Hexagon>;
constexpr auto on_gpu = on<Nvptx, Spirv>;
constexpr auto without_c_library = on<Hexagon, Nvptx, Spirv>;
bool may_narrow(const Compilation& c) { return on_gpu(c) && c.may_assume_short; }
bool with_scale(const Compilation& c) { return c.machine().has(Feature::Scale); }
bool with_masks(const Compilation& c) { return c.machine().has(Feature::MaskRegisters); }
bool can_append(const Compilation& c) { return c.machine().has(Feature::MaskedWords) && c.sizing > Sizing::Smallest; }
bool without_masks(const Compilation& c) { return on_native(c) && !with_masks(c); }

// What it runs on.
Run module(void (*pass)(Module&)) {
  return [pass](Compilation& c) { pass(*c.module); };
}

Run functions(const std::function<void(Function&, Compilation&)>& pass) {
  return [pass](Compilation& c) {
    for (Function& function : *c.module)
      if (!function.isDeclaration()) pass(function, c);
  };
}

Run functions(void (*pass)(Function&)) {
  return functions([pass](Function& function, Compilation&) { pass(function); });
}

// LLVM's passes, as `opt -passes=` names them: knowing no machine, or knowing the target.
Run llvm_passes(const char* passes) {
  return [passes](Compilation& c) { c.optimizer->run(*c.module, passes); };
}

Run target_passes(const char* passes) {
  return [passes](Compilation& c) { c.target->optimizer().run(*c.module, passes); };
}

MathOptions math_options(const Machine& machine) {
  return {machine.has(Feature::FusedMultiplyAdd), machine.has(Feature::Scale),
          machine.is_gpu() ? UINT_MAX : largest_widened_body};
}

std::vector<Pass> list_passes() {
  using enum Stage;
  using C = Compilation;
  return {
      {"lower-exceptions", File, always, module(lower_exceptions)},
      {"translate-min-max", File, always, module(translate_min_max)},
      {"define-thread-number", File, always, module(define_thread_number)},
      {"trust-complex-products", File, always, functions(trust_complex_products)},
      {"forget-dead-values", File, always, functions(forget_dead_values)},
      {"mark-initialisers", File, always, [](C& c) { mark_initialisers(*c.module, c.constants); }},
      {"loosen-symbols", File, always, module(loosen_symbols)},

      {"prepare-checks", Flatten, checked, module(prepare_checks)},
      {"inline", Flatten, always, [](C& c) { flatten(c.entry(), *c.sources); }},
      {"localize-constants", Flatten, always, [](C& c) { localize_constants(c.entry(), *c.sources); }},
      {"settle-directives", Flatten, always, [](C& c) { c.warnings = settle_directives(c.entry(), *c.sources); }},
      {"place-failures", Flatten, always, [](C& c) { place_failures(c.entry()); }},
      {"check-body", Flatten, always, [](C& c) { check_body(c.entry(), *c.sources); }},
      {"check-regions", Flatten, always,
       [](C& c) { llvm::append_range(c.warnings, check_regions(c.entry(), *c.sources)); }},
      {"isolate", Flatten, always, module(isolate)},

      {"compact-locations", Outline, always, [](C& c) { c.sources->compact(*c.module, c.line_tables); }},
      {"unify-axes", Outline, always, [](C& c) { unify_axes(c.entry(), *c.signature); }},
      {"size-checked-stacks", Outline, checked, [](C& c) { size_stacks(*c.module, most_local_bytes); }},
      {"instrument", Outline, checked, [](C& c) { instrument(c.entry(), *c.signature); }},
      {"lower-printf", Outline, always,
       [](C& c) { c.formats = lower_printf(c.entry(), c.signature->parameters.slots + (c.checked ? 1 : 0)); }},
      {"outline-regions", Outline, unchecked, [](C& c) { outline_regions(c.entry()); }},
      {"simplify-portable", Outline, always, [](C& c) { simplify_kernel(c.entry(), *c.optimizer); }},
      {"reuse-products", Outline, always, functions(reuse_products)},
      {"drop-unused", Outline, always, llvm_passes("function(adce),globaldce,strip-dead-prototypes")},

      {"size-stacks", Specialise, always, [](C& c) { size_stacks(*c.module, on_native(c) ? most_local_bytes : 0); }},
      {"count-threads", Specialise, always, [](C& c) { has_many_threads.settle(*c.module, on_gpu(c) ? 1 : 0); }},
      {"assume-guards", Specialise, always, [](C& c) { assume_guards(c.entry(), c.guards); }},
      {"alias-scopes", Specialise, always, [](C& c) { add_alias_scopes(c.entry(), c.disjoint); }},
      {"ignore-nan", Specialise, fast_math, module(ignore_nan_in_extremes)},
      {"simplify", Specialise, always, [](C& c) { simplify_kernel(c.entry(), *c.optimizer); }},
      {"unwrap-indices", Specialise, unchecked,
       [](C& c) { c.short_slots = unwrap_indices(c.entry(), c.may_assume_short, *c.optimizer); }},
      {"parallelise-loops", Specialise, unchecked,
       [](C& c) { c.fates = parallelise_loops(c.entry(), *c.signature, c.disjoint, on_cpu(c), *c.optimizer); }},
      {"collapse-nests", Specialise, always,
       [](C& c) { c.report(collapse_nests(c.entry(), *c.optimizer), Form::Collapsed); }},
      {"expose-products", Specialise, always,
       [](C& c) { c.report(expose_products(c.entry(), *c.optimizer), Form::Collapsed); }},
      {"open-short-loops", Specialise, on_native, [](C& c) { open_short_loops(c.entry(), *c.optimizer); }},
      {"merge-channels", Specialise, on_native, [](C& c) { merge_channels(c.entry(), *c.optimizer); }},
      {"expose-appends", Specialise, on_native, functions(expose_appends)},
      {"assume-short-shapes", Specialise, may_narrow,
       [](C& c) { c.short_slots.merge(gpu::assume_short_shapes(c.entry(), *c.signature)); }},
      {"tag-plain-loops", Specialise, always, functions(tag_plain_loops)},
      {"report-ordered-loops", Specialise, always, &C::report_ordered_loops},

      {"expand-powers", Plan, always, functions(expand_powers)},
      {"expand-quotients", Plan, on_native, functions(expand_quotients)},
      {"link-imports", Plan, without_c_library, module(link_imports)},
      {"link-math", Plan, always, [](C& c) { link_math(*c.module, math_options(c.machine()), *c.optimizer); }},
      {"mark-tensor-pointers", Plan, on<X86, AArch64, Nvptx, Spirv>,
       [](C& c) { mark_tensor_pointers(c.entry(), *c.signature, c.guards); }},
      {"strip-mine-control-loops", Plan, on_cpu, &C::strip_mine_control_loops},
      {"flatten-for-gpu", Plan, on_gpu, [](C& c) { flatten_for_gpu(c.entry(), *c.optimizer); }},
      {"pool-constants", Plan, on_gpu, [](C& c) { gpu::pool_constants(*c.module, *c.gpu_image); }},
      {"mark-invariant-loads", Plan, on_gpu, [](C& c) { mark_invariant_loads(c.entry()); }},
      {"choose-schedules", Plan, always, &C::plan},

      {"mark-plain-loops", Emit, always, [](C& c) { mark_plain_loops(c.entry()); }},
      {"emit-for-cpu", Emit, on_cpu, &C::emit_for_cpu},
      {"emit-for-gpu", Emit, on_gpu, &C::emit_for_gpu},
      {"reach-device-memory", Emit, on_gpu, &C::reach_device_memory},
      {"lower-callbacks", Emit, always, &C::lower_callbacks},
      {"drop-bodies", Emit, always, llvm_passes("globaldce")},
      {"drop-lane-marks", Emit, on_cpu, functions(drop_lane_marks)},
      {"widen-appends", Emit, can_append, &C::widen_appends},
      {"drop-locations", Emit, always, [](C& c) { settle_locations(*c.module, on_native(c)); }},
      {"report-fates", Emit, always, &C::report_fates},

      // With no machine, LLVM takes each masked access apart. HVX would read the idle lanes' memory too.
      {"clean-up-for-hexagon", Finish, on<Hexagon>, functions([](Function& f, C& c) { c.optimizer->clean_up(f); })},
      {"scalarize-masked-accesses", Finish, on<Hexagon>,
       llvm_passes("function(scalarize-masked-mem-intrin,simplifycfg),globaldce,constmerge")},
      {"freeze-layout", Finish, on<Hexagon>, module(freeze_layout)},
      {"drop-control-code", Finish, on_gpu, module(gpu::drop_control_code)},
      {"aim", Finish, always, [](C& c) { c.target->aim(*c.module); }},

      {"lower-dot-products", Finish, on_cpu, functions([](Function& f, C& c) { lower_dot_products(f, c.machine()); })},
      {"lower-math-instructions", Finish, with_scale, functions(lower_math_instructions)},
      {"clean-up", Finish, on_native, functions([](Function& f, C& c) { c.target->optimizer().clean_up(f); })},
      {"merge-prefetches", Finish, on_native, functions(merge_prefetches)},
      {"vectorize-plain-loops", Finish, on_native,
       functions([](Function& f, C& c) { optimise_plain_loops(f, c.target->optimizer()); })},
      {"make-lookup-tables", Finish, on_native, target_passes("function(instsimplify,simplifycfg<switch-to-lookup>)")},
      {"lower-lane-builtins", Finish, on<X86>,
       functions([](Function& f, C& c) { lower_lane_builtins(f, c.machine()); })},
      {"mask-increments", Finish, with_masks, functions(mask_increments)},
      {"widen-masks", Finish, without_masks,
       functions([](Function& f, C& c) { widen_masks(f, c.machine().vector_bytes); })},
      {"drop-dead-code", Finish, on_native, target_passes("function(adce),globaldce,constmerge")},
      {"keep-plain-stores", Finish, on<X86>, functions([](Function& f, C& c) { keep_plain_stores(f, c.machine()); })},
      {"avoid-x86-faults", Finish, on<X86>, functions(avoid_x86_faults)},

      {"combine-for-hexagon", Finish, on<Hexagon>,
       target_passes("function(combine,early-cse,loop-mssa(licm),simplifycfg,adce)")},
      {"avoid-hexagon-faults", Finish, on<Hexagon>, functions(hexagon::avoid_generator_faults)},

      {"promote-locals", Finish, on_gpu, target_passes("function(sroa,early-cse,simplifycfg)")},
      {"expand-new-powers", Finish, on_gpu, functions(expand_powers)},
      {"expand-for-gpu", Finish, on_gpu, functions(gpu::expand_for_device)},
      {"clean-up-for-gpu", Finish, on_gpu,
       target_passes("function(sroa,infer-address-spaces,combine,simplifycfg,correlated-propagation,loop-mssa(licm),"
                     "gvn<no-pre;no-load-pre>,combine,adce,simplifycfg),globaldce,strip-dead-prototypes")},
      {"check-gpu-calls", Finish, on_gpu, [](C& c) { gpu::check_kernels_are_whole(*c.module); }},

      {"unroll-for-nvptx", Finish, on<Nvptx>, target_passes("function(loop-unroll<O2;runtime>,combine,simplifycfg)")},
      {"narrow-indices", Finish, on_gpu, functions(gpu::narrow_indices)},
      {"share-narrow-indices", Finish, on_gpu, target_passes("function(early-cse,dce)")},
      {"mend-atomics", Finish, on<Nvptx>, functions(nvptx::mend_atomics)},
      {"keep-signs-of-zeros", Finish, on<AArch64, Nvptx>, functions(keep_signs_of_zeros)},
      {"legalise-atomics", Finish, on<Spirv>, functions(spirv::legalise_atomics)},
      {"read-bits-from-numbers", Finish, on_gpu, functions(read_bits_from_numbers)},

      {"scalarize", Finish, on<Spirv>, target_passes("function(dce,scalarizer)")},
      {"legalise-control", Finish, on<Spirv>, [](C& c) { spirv::legalise_control(*c.module, c.target->optimizer()); }},
      {"legalise-intrinsics", Finish, on<Spirv>, functions(spirv::legalise_intrinsics)},
      {"take-aggregates-apart", Finish, on<Spirv>,
       functions([](Function& f, C& c) { split_aggregates(f, c.target->optimizer()); })},
      {"promote-members", Finish, on<Spirv>, target_passes("function(sroa,instsimplify,adce)")},
      {"freeze-spirv-layout", Finish, on<Spirv>, module(freeze_layout)},
      {"expose-shared-memory", Finish, on<Spirv>,
       [](C& c) { spirv::expose_shared_memory(*c.module, c.target->optimizer()); }},
      {"drop-poison", Finish, on<Spirv>, functions(spirv::drop_poison)},
      {"legalise-pointers", Finish, on<Spirv>, functions(spirv::legalise_pointers)},
      {"legalise-integers", Finish, on<Spirv>, functions(spirv::legalise_integers)},
      {"avoid-spirv-faults", Finish, on<Spirv>, functions(spirv::avoid_generator_faults)},
      {"drop-dead-spirv", Finish, on<Spirv>, target_passes("function(dce),globaldce,strip-dead-prototypes")},
      {"drop-new-poison", Finish, on<Spirv>, functions(spirv::drop_poison)},
      {"declare-as-opencl", Finish, on<Spirv>, functions(spirv::declare_as_opencl)},
  };
}

}  // namespace

std::string_view name_of(Stage stage) {
  constexpr std::array names{"file", "flatten", "outline", "specialise", "plan", "emit", "finish"};
  return names.at(static_cast<std::size_t>(stage));
}

std::span<const Pass> pipeline() {
  static const std::vector<Pass> passes = list_passes();
  return passes;
}

void run_pass(const Pass& pass, Compilation& compilation) {
  pass.run(compilation);
  // Until its locations are compacted, a kernel's debug information is not well formed.
  if (pass.stage >= Stage::Outline) verify(*compilation.module, pass.name);
  if (compilation.observer) compilation.observer(pass, *compilation.module);
}

void run_stage(Stage stage, Compilation& compilation) {
  for (const Pass& pass : pipeline())
    if (pass.stage == stage && pass.applies(compilation)) run_pass(pass, compilation);
}

}  // namespace vcc::compiler
