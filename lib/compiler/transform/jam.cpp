#include "compiler/transform/jam.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <deque>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned last_axis = region_axes - 1;

bool can_jam(Function& body, ArrayRef<Region> nested) {
  if (body.size() != 1 || nested.size() != 1 || !isa<ReturnInst>(body.front().getTerminator())) return false;
  const Region& inner = nested.front();
  const auto is_same_for_all_rows = [&](unsigned axis) {
    return isa<Constant>(inner.count(axis)) ||
           (isa<Argument>(inner.count(axis)) && inner.count(axis) != body.getArg(last_axis));
  };
  return inner.is_reduction() && all_of(seq(region_axes), is_same_for_all_rows) && Region::in(inner.body()).empty();
}

// Calls `original` for each row, with that row's captures, and its part of each of the `totals` pointers at the end of
// the leading parameters.
Function* for_all_rows(Function& original, unsigned leading, unsigned totals, unsigned rows, std::uint64_t total_size) {
  const ArrayRef<Type*> captures = original.getFunctionType()->params().drop_front(leading);
  SmallVector<Type*> types(original.getFunctionType()->params().take_front(leading));
  for (unsigned row = 0; row < rows; ++row) append_range(types, captures);

  Builder builder(original.getContext());
  Function* jammed = start_function(builder, *original.getParent(), "jammed", builder.getVoidTy(), types);
  const SmallVector<Value*> parameters = parameters_of(*jammed);
  for (unsigned row = 0; row < rows; ++row) {
    SmallVector<Value*> arguments(parameters.begin(), parameters.begin() + leading);
    for (Value*& total : drop_begin(arguments, leading - totals))
      total = builder.CreatePtrAdd(total, builder.getInt64(row * total_size));
    append_range(arguments, ArrayRef(parameters).slice(leading + row * captures.size(), captures.size()));
    builder.CreateCall(&original, arguments);
  }
  builder.CreateRetVoid();
  inline_calls(*jammed);
  return jammed;
}

}  // namespace

Function* jam_reductions(const Region& region, unsigned rows) {
  Function& body = region.body();
  const std::vector<Region> nested = Region::in(body);
  // The iterations of a reduction share its partial result, so their steps must not interleave.
  if (region.is_reduction() || !can_jam(body, nested)) return nullptr;
  const Region& inner = nested.front();
  RegionTraits traits = inner.traits();
  const std::uint64_t size = traits.total_size;

  Builder builder(body.getContext());
  SmallVector<Type*> types(body.getFunctionType()->params());
  types.push_back(builder.getInt64Ty());
  Function* jammed = start_function(builder, *body.getParent(), "jammed", builder.getVoidTy(), types);
  Value* gap = parameters_of(*jammed).back();
  Value* totals = emit_local_bytes(builder, rows * size, traits.total_alignment);
  std::deque<ValueToValueMapTy> maps(rows);
  const auto mapped = [&](unsigned row, Value* value) { return MapValue(value, maps[row], RF_NoModuleLevelChanges); };
  const auto copy_code = [&](unsigned row, BasicBlock::iterator begin, BasicBlock::iterator end) {
    for (Instruction& instruction : make_range(begin, end)) {
      if (auto* local = dyn_cast<AllocaInst>(&instruction)) {
        maps[row][local] = emit_local(builder, local->getAllocatedType(), local->getAlign());
      } else if (!isa<LifetimeIntrinsic>(instruction)) {
        Instruction* copy = builder.Insert(instruction.clone());
        RemapInstruction(copy, maps[row], RF_NoModuleLevelChanges);
        maps[row][&instruction] = copy;
      }
    }
  };
  const auto part = [&](unsigned row) { return builder.CreatePtrAdd(totals, builder.getInt64(row * size)); };

  SmallVector<Value*> captures;
  for (unsigned row = 0; row < rows; ++row) {
    for (Argument& parameter : body.args()) maps[row][&parameter] = jammed->getArg(parameter.getArgNo());
    maps[row][body.getArg(last_axis)] =
        builder.CreateNSWAdd(jammed->getArg(last_axis), builder.CreateNSWMul(gap, builder.getInt64(row)));
    copy_code(row, body.front().begin(), inner.call().getIterator());
    builder.CreateMemCpy(part(row), traits.total_alignment, mapped(row, inner.total()), traits.total_alignment, size);
    for (Value* capture : inner.captures()) captures.push_back(mapped(row, capture));
  }

  Function* all_bodies = for_all_rows(inner.body(), Region::first_body_capture, 1, rows, size);
  traits.total_size = rows * size;
  Region::describe(*all_bodies, traits);
  SmallVector<Value*> operands{all_bodies, for_all_rows(inner.merge(), Region::first_merge_capture, 2, rows, size),
                               totals};
  for (unsigned axis = 0; axis < region_axes; ++axis) operands.push_back(mapped(0, inner.count(axis)));
  operands.append(captures);
  builder.CreateCall(Region::declare(*body.getParent()), operands);

  for (unsigned row = 0; row < rows; ++row) {
    builder.CreateMemCpy(mapped(row, inner.total()), traits.total_alignment, part(row), traits.total_alignment, size);
    copy_code(row, std::next(inner.call().getIterator()), body.front().getTerminator()->getIterator());
  }
  builder.CreateRetVoid();
  return jammed;
}

}  // namespace vcc::compiler
