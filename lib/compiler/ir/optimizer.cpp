#include "compiler/ir/optimizer.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>

#include <map>
#include <stdexcept>

#include "compiler/ir/counters.hpp"
#include "compiler/ir/guarded_combine.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

PipelineTuningOptions tuning() {
  PipelineTuningOptions options;
  options.LoopVectorization = true;
  options.SLPVectorization = true;
  return options;
}

}  // namespace

struct Optimizer::State {
  explicit State(TargetMachine* machine) : builder(machine, tuning()) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager& manager, auto) {
      if (name == "combine") manager.addPass(GuardedCombine());
      return name == "combine";
    });
    builder.registerPipelineParsingCallback([](StringRef name, LoopPassManager& manager, auto) {
      if (name == "counters") manager.addPass(SimplifyCounters());
      return name == "counters";
    });
  }

  template <class Manager>
  Manager parse(StringRef pipeline) {
    assert(!pipeline.contains(",instcombine") && "InstCombine runs only as `combine`");
    Manager manager;
    if (llvm::Error error = builder.parsePassPipeline(manager, pipeline))
      throw std::logic_error(toString(std::move(error)));
    return manager;
  }

  // Our passes change the IR between runs, and tell no analysis.
  void forget() {
    loops.clear();
    functions.clear();
    components.clear();
    modules.clear();
  }

  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  std::map<std::string, FunctionPassManager, std::less<>> parsed;
};

Optimizer::Optimizer(TargetMachine* machine) : state_(std::make_unique<State>(machine)) {}
Optimizer::~Optimizer() = default;

void Optimizer::run(Function& function, StringRef pipeline) {
  auto found = state_->parsed.find(std::string_view(pipeline));
  if (found == state_->parsed.end())
    found = state_->parsed.emplace(pipeline, state_->parse<FunctionPassManager>(pipeline)).first;
  found->second.run(function, state_->functions);
  state_->forget();
}

void Optimizer::run(Module& module, StringRef pipeline) {
  state_->parse<ModulePassManager>(pipeline).run(module, state_->modules);
  state_->forget();
}

void Optimizer::simplify(Function& function) {
  run(function,
      "sroa,early-cse<memssa>,simplifycfg,combine,"
      "loop-mssa(loop-rotate,licm),simplifycfg,combine,"
      "loop(counters,loop-deletion,loop-unroll-full),"
      "sroa,gvn<no-pre;no-load-pre>,sccp,combine,correlated-propagation,"
      "aggressive-instcombine,dse,"
      "loop-mssa(licm),adce,simplifycfg,combine");
}

void Optimizer::clean_up(Function& function) {
  run(function, "sroa,early-cse<memssa>,simplifycfg,combine,jump-threading,simplifycfg,loop-mssa(licm),gvn,combine");
}

void verify(const Module& module, StringRef stage) {
  std::string report;
  raw_string_ostream out(report);
  if (verifyModule(module, &out)) throw std::logic_error("malformed IR after " + stage.str() + ": " + report);
}

}  // namespace vcc::compiler
