#include "compiler/codegen/hexagon.hpp"

#include "compiler/codegen/object.hpp"
#include "compiler/codegen/scoped_options.hpp"
#include "support/embedded_file.hpp"

VCC_EMBED_FILE(helpers_object, "hexagon_helpers.o")

namespace vcc::compiler::hexagon {

using namespace llvm;

namespace {

std::unique_ptr<TargetMachine> generator_for(const Machine& machine) {
  const std::string version = StringRef(machine.level).rsplit('-').second.str();
  return create_generator(
      "hexagon-unknown-linux-musl", "hexagon" + version,
      "+hvx" + version + ",+hvx-length128b,-small-data" + (machine.has(Feature::FloatLanes) ? ",+hvx-ieee-fp" : ""));
}

class HexagonTarget final : public Target {
 public:
  explicit HexagonTarget(const Machine& machine) : Target(machine, generator_for(machine)) {}

  void aim(Module& module) const override {
    Target::aim(module);
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      function.removeFnAttr("tune-cpu");
      function.addFnAttr("target-cpu", generator().getTargetCPU());
      function.addFnAttr("target-features", generator().getTargetFeatureString());
      function.addFnAttr("no-builtins");
    }
  }

  std::string generate(Module& module) override {
    const ScopedOptions wide_integers = without_wide_helpers();
    const ScopedOptions options{// It rounds stores out to whole vectors, whose other bytes may be another core's.
                                {"hexagon-vector-combine", "false"},
                                // It moves loads past stores, and takes stale values (llvm-project 208943, 209946).
                                {"enable-pipeliner", "false"},
                                // A load that shares a packet with a store to its cell, and with vector instructions,
                                // gets the old value under QEMU 7.2.
                                {"slot1-store-slot0-load", "false"}};
    return link_shared_object({emit_object(module, generator()), helpers_object()},
                              {"--gc-sections", "--no-undefined", "-zmax-page-size=128"});
  }
};

}  // namespace

std::unique_ptr<Target> target(const Machine& machine) { return std::make_unique<HexagonTarget>(machine); }

}  // namespace vcc::compiler::hexagon
