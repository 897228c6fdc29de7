#include "compiler/transform/invariant_loads.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

void mark_in(const Region& region) {
  SmallVector<Function*> bodies{&region.body()};
  for (const Region& inner : all_regions(region.body())) bodies.push_back(&inner.body());
  SmallVector<Instruction*> writes;
  for (Function* body : bodies)
    for (Instruction& instruction : instructions(*body))
      if (Value* address = written_address(instruction); address != nullptr && address != body->getArg(region_axes))
        writes.push_back(&instruction);

  const std::function<bool(Value*)> is_outside = [&](Value* object) {
    if (!is_capture(object)) return false;
    auto* parameter = cast<Argument>(object);
    Function* body = parameter->getParent();
    return body == &region.body() || all_of(objects_of(region_of(*body)->operand_for(*parameter)), is_outside);
  };
  for (Function* body : bodies) {
    for (Instruction& load : instructions(*body)) {
      const auto leaves_alone = [&](Instruction* write) {
        return are_apart(*write, load) || all_of(objects_of(written_address(*write)), IsaPred<AllocaInst>);
      };
      if (isa<LoadInst>(load) && cast<LoadInst>(load).isSimple() &&
          all_of(objects_of(load.getOperand(0)), is_outside) && all_of(writes, leaves_alone))
        load.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load.getContext(), {}));
    }
  }
}

}  // namespace

void mark_invariant_loads(Function& entry) {
  for (const Region& region : Region::in(entry)) mark_in(region);
}

}  // namespace vcc::compiler
