#include "compiler/codegen/targets.hpp"

#include "compiler/codegen/hexagon.hpp"
#include "compiler/codegen/native.hpp"
#include "compiler/codegen/nvptx.hpp"
#include "compiler/codegen/spirv/spirv.hpp"

namespace vcc::compiler {

std::unique_ptr<Target> target_for(const Machine& machine, Audience audience) {
  switch (machine.architecture) {
    case Architecture::X86:
    case Architecture::AArch64: return native_target(machine, audience == Audience::ThisProcessor);
    case Architecture::Hexagon: return hexagon::target(machine);
    case Architecture::Nvptx: return nvptx::target(machine);
    case Architecture::Spirv: return spirv::target(machine);
  }
  throw std::logic_error("a machine is of no known architecture");
}

}  // namespace vcc::compiler
