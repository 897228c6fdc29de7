#include "compiler/codegen/spirv/spirv.hpp"

#include <llvm/Support/Endian.h>
#include <spirv-tools/libspirv.hpp>

#include <cstring>

#include "compiler/codegen/nvptx.hpp"
#include "compiler/codegen/object.hpp"
#include "compiler/codegen/scoped_options.hpp"
#include "support/contain.hpp"
#include "support/text.hpp"

namespace vcc::compiler::spirv {

using namespace llvm;

namespace {

// LLVM's verifier knows nothing of SPIR-V's rules, and a device may do anything with a module that breaks them.
void validate(const std::string& binary) {
  std::vector<std::uint32_t> words(binary.size() / sizeof(std::uint32_t));
  std::memcpy(words.data(), binary.data(), binary.size());
  spvtools::SpirvTools validator(SPV_ENV_UNIVERSAL_1_2);
  std::string report;
  validator.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { report += message; });
  if (!validator.Validate(words)) throw std::logic_error("LLVM wrote invalid SPIR-V: " + report);
}

// Until the last moment, the kernels are NVPTX's.
class SpirvTarget final : public Target {
 public:
  explicit SpirvTarget(const Machine& machine) : Target(machine, nvptx::generator()) {}

  std::string generate(Module& module) override {
    const ScopedOptions options = without_wide_helpers();
    const std::unique_ptr<TargetMachine> machine = create_generator("spirv64v1.2-unknown-unknown", "", "");
    // Its own passes would bring back what it cannot take. The device's compiler optimises anyway.
    machine->setOptLevel(CodeGenOptLevel::None);
    module.setTargetTriple(machine->getTargetTriple());
    module.setDataLayout(machine->createDataLayout());
    // LLVM 22 keeps the numbers of one module's blocks in a static table, and gives them to blocks of the next.
    constexpr double no_limit = 1e6;
    std::string binary = contained([&] { return emit_object(module, *machine); }, no_limit);
    validate(binary);
    return binary;
  }

  // An instruction on each line, as the raw words that spirv-as takes.
  std::string disassemble(const std::string& binary) const override {
    constexpr std::size_t header_bytes = 20;
    std::string text;
    for (std::size_t at = header_bytes, end = at; at + 4 <= binary.size(); at += 4) {
      const std::uint32_t word = support::endian::read32le(&binary[at]);
      if (at >= end) end = at + 4 * std::size_t{word >> 16};
      text += cat("!0x", std::hex, word, at + 4 >= end ? '\n' : ' ');
    }
    return text;
  }
};

}  // namespace

std::unique_ptr<Target> target(const Machine& machine) { return std::make_unique<SpirvTarget>(machine); }

}  // namespace vcc::compiler::spirv
