#include "compiler/analysis/alias_scopes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <set>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// The metadata grows with the square of this.
constexpr std::size_t most_objects = 128;

class Tracer {
 public:
  explicit Tracer(bool disjoint_tensors) : disjoint_tensors_(disjoint_tensors) {}

  // Adds the numbers of the objects that `pointer` may point into. False if one of them is unknown.
  bool trace(const Value* pointer, std::set<unsigned>& objects) {
    SmallVector<const Value*> bases;
    getUnderlyingObjects(pointer, bases, nullptr, 0);
    return all_of(bases, [&](const Value* base) { return trace_base(base, objects); });
  }

  std::size_t object_count() const { return numbers_.size(); }

 private:
  bool trace_base(const Value* base, std::set<unsigned>& objects) {
    std::pair<const Value*, std::size_t> key{base, 0};
    if (const auto slot = argument_slot(*base)) {
      key = {nullptr, disjoint_tensors_ ? *slot : 0};
    } else if (const auto* parameter = dyn_cast<Argument>(base)) {
      if (const auto region = region_of(*const_cast<Function*>(parameter->getParent())))
        return trace(region->operand_for(*parameter), objects);
    } else if (!isa<AllocaInst, GlobalVariable>(base) && callee_name(*base) != allocate_name) {
      return false;
    }
    objects.insert(numbers_.try_emplace(key, numbers_.size()).first->second);
    return true;
  }

  bool disjoint_tensors_;
  DenseMap<std::pair<const Value*, std::size_t>, unsigned> numbers_;
};

const Value* accessed_pointer(const Instruction& instruction) {
  if (const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction)) return atomic->getPointerOperand();
  return getLoadStorePointerOperand(&instruction);
}

}  // namespace

bool are_apart(const Instruction& write, const Instruction& load) {
  const MDNode* own = write.getMetadata(LLVMContext::MD_alias_scope);
  const MDNode* excluded = load.getMetadata(LLVMContext::MD_noalias);
  return own != nullptr && excluded != nullptr && all_of(own->operands(), [&](const MDOperand& scope) {
           return is_contained(excluded->operands(), scope.get());
         });
}

void add_alias_scopes(Function& entry, bool disjoint_tensors) {
  SmallVector<Function*> functions{&entry};
  for (const Region& region : all_regions(entry)) functions.push_back(&region.body());

  Tracer tracer(disjoint_tensors);
  std::vector<std::pair<Instruction*, std::set<unsigned>>> accesses;
  for (Function* function : functions) {
    for (Instruction& instruction : instructions(*function)) {
      std::set<unsigned> objects;
      if (const Value* pointer = accessed_pointer(instruction); pointer != nullptr && tracer.trace(pointer, objects))
        accesses.emplace_back(&instruction, std::move(objects));
    }
  }
  if (tracer.object_count() > most_objects) return;

  LLVMContext& context = entry.getContext();
  MDBuilder builder(context);
  MDNode* domain = builder.createAnonymousAliasScopeDomain();
  SmallVector<Metadata*> scopes(tracer.object_count());
  for (Metadata*& scope : scopes) scope = builder.createAnonymousAliasScope(domain);
  for (const auto& [access, objects] : accesses) {
    SmallVector<Metadata*> own;
    SmallVector<Metadata*> others;
    for (unsigned object = 0; object < scopes.size(); ++object)
      (objects.contains(object) ? own : others).push_back(scopes[object]);
    access->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, own));
    access->setMetadata(LLVMContext::MD_noalias, MDNode::get(context, others));
  }
}

}  // namespace vcc::compiler
