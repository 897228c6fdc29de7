#include "targets/hexagon/backend.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <vcc/error.hpp>

#include "passes/freeze_layout.hpp"
#include "passes/optimizer.hpp"
#include "support/embedded_file.hpp"
#include "targets/hexagon/workarounds.hpp"
#include "targets/imports.hpp"
#include "targets/object.hpp"
#include "targets/scoped_options.hpp"
#include "targets/targets.hpp"

VCC_EMBED_FILE(helpers_object, "hexagon_helpers.o")

namespace vcc::targets {

const std::vector<std::string>& hexagon_versions() {
  static const std::vector<std::string> versions{"v67", "v68", "v69", "v71", "v73", "v75", "v79", "v81"};
  return versions;
}

namespace hexagon {

using namespace llvm;

namespace {

constexpr unsigned vector_bytes = 128;

class HexagonBackend final : public Backend {
 public:
  explicit HexagonBackend(const std::string& version)
      : version_(version),
        has_real_vectors_(version != "v67"),
        machine_(create_machine(
            "hexagon-unknown-linux-musl", "hexagon" + version,
            "+hvx" + version + ",+hvx-length128b,-small-data" + (has_real_vectors_ ? ",+hvx-ieee-fp" : ""))) {}

  Traits traits() const override {
    return {.target = "hexagon",
            .level = "hexagon-" + version_,
            .hardware = {.vector_bytes = vector_bytes,
                         // Of 32, since lanes that are widened take two or four each.
                         .vector_registers = 16,
                         .widest_integer_bytes = 4,
                         .widest_real_bytes = has_real_vectors_ ? 4U : 0U,
                         .works_lane_by_lane = false}};
  }

  TargetMachine& machine() override { return *machine_; }

  void supply_imports(Module& module) override { link_imports(module); }

  void finish(Module& module) override {
    passes::Optimizer portable;
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      portable.clean_up(function);
      // With no machine, LLVM takes each masked access apart. HVX would read the idle lanes' memory too.
      portable.run(function, "scalarize-masked-mem-intrin,simplifycfg");
    }
    portable.run(module, "globaldce,constmerge");
    passes::freeze_layout(module);
    module.setTargetTriple(machine_->getTargetTriple());
    module.setDataLayout(machine_->createDataLayout());
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      function.removeFnAttr("tune-cpu");
      function.addFnAttr("target-cpu", machine_->getTargetCPU());
      function.addFnAttr("target-features", machine_->getTargetFeatureString());
      function.addFnAttr("no-builtins");
    }
    passes::verify(module, "freezing the layout");
    passes::Optimizer(machine_.get()).run(module, "function(combine,early-cse,loop-mssa(licm),simplifycfg,adce)");
    for (Function& function : module) avoid_generator_faults(function);
  }

  std::string emit(Module& module) override {
    const ScopedOptions options{// There are no helpers for 128-bit integers.
                                {"expand-div-rem-bits", "64"},
                                {"expand-fp-convert-bits", "64"},
                                // It rounds stores out to whole vectors, whose other bytes may be another core's.
                                {"hexagon-vector-combine", "false"},
                                // It moves loads past stores, and takes stale values (llvm-project 208943, 209946).
                                {"enable-pipeliner", "false"},
                                // A load that shares a packet with a store to its cell, and with vector instructions,
                                // gets the old value under QEMU 7.2.
                                {"slot1-store-slot0-load", "false"}};
    return link_shared_object({emit_object(module, *machine_), helpers_object()},
                              {"--gc-sections", "--no-undefined", "-zmax-page-size=128"});
  }

 private:
  std::string version_;
  bool has_real_vectors_;
  std::unique_ptr<TargetMachine> machine_;
};

}  // namespace

std::unique_ptr<Backend> backend(const std::string& level) {
  for (const std::string& version : hexagon_versions())
    if (level == "hexagon-" + version) return std::make_unique<HexagonBackend>(version);
  throw Error("this vcc does not generate code for " + level);
}

}  // namespace hexagon
}  // namespace vcc::targets
