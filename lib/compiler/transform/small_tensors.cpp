#include "compiler/transform/small_tensors.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Attributes of a parameter: the tensors that it may lead into, with commas; and the size of the one that it begins.
constexpr StringLiteral tensors_mark = "vcc.tensors";
constexpr StringLiteral bytes_mark = "vcc.bytes";
constexpr StringLiteral assumed_name = "vcc.small";

constexpr std::uint64_t largest_small = (std::uint64_t{1} << 31) - 2 * farthest_displacement;

using Tensors = std::set<std::size_t>;

StringRef mark_of(const Value* pointer, StringRef name) {
  const auto* parameter = dyn_cast<Argument>(pointer);
  if (parameter == nullptr) return "";
  return parameter->getParent()->getAttributes().getParamAttr(parameter->getArgNo(), name).getValueAsString();
}

// Its extents and one stride for each axis say which cells it reaches. A tensor, unlike a view, reaches its padding
// too.
bool is_plain(const edf::TensorUse& tensor) {
  const layout::Form& form = *tensor.form;
  const bool is_padded =
      std::ranges::count(std::span(form.nodes, form.length), detail::Op::Pad, &detail::Node::op) != 0;
  return form.regular && form.stride_count == tensor.axes.size() && (tensor.is_view || !is_padded) &&
         all_of(seq(form.stride_count), [&](std::size_t digit) {
           const std::size_t axis = form.digits[digit].axis;
           return !form.digits[digit].repeats() && form.digits_of(axis) == 1 && form.digits[digit].step == 1 &&
                  form.holds_all(axis);
         });
}

// What the pointer may be, through choices. With `steps`, also through steps within an object.
SmallVector<const Value*> sources_of(const Value* pointer, bool steps) {
  SmallSetVector<const Value*, 8> reached;
  reached.insert(pointer);
  SmallVector<const Value*> sources;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const auto* step = dyn_cast<GetElementPtrInst>(reached[next]);
    if (steps && step != nullptr && step->isInBounds()) {
      reached.insert(step->getPointerOperand());
    } else if (isa<PHINode, SelectInst>(reached[next])) {
      for (const Value* operand : cast<User>(reached[next])->operands())
        if (operand->getType()->isPointerTy()) reached.insert(operand);
    } else {
      sources.push_back(reached[next]);
    }
  }
  return sources;
}

// Adds the tensors that have to be small for `source` to be. False if that would not do.
bool trace(const Value* source, Tensors& tensors) {
  if (isa<AllocaInst, GlobalVariable>(source)) return true;
  const StringRef list = mark_of(source, tensors_mark);
  for (const StringRef number : split(list, ','))
    if (std::size_t tensor = 0; to_integer(number, tensor)) tensors.insert(tensor);
  return !list.empty();
}

Value* object_of(const Value* pointer, const Region& region) {
  if (is_capture(pointer)) pointer = region.operand_for(*cast<Argument>(pointer));
  return const_cast<Value*>(getUnderlyingObject(pointer, 0));
}

class Marker {
 public:
  Marker(const edf::Signature& signature, std::span<const edf::Guard> guards)
      : tensors_(signature.parameters.tensors), guards_(guards) {}

  void mark(Argument& parameter, const Value* operand) const {
    Tensors tensors;
    for (const Value* source : sources_of(operand, true)) {
      const edf::TensorUse* tensor = tensor_at(source);
      if (tensor != nullptr) tensors.insert(static_cast<std::size_t>(tensor - tensors_.data()));
      if (tensor == nullptr && !trace(source, tensors)) return;
    }
    std::string list = ",";
    for (const std::size_t tensor : tensors) list += std::to_string(tensor) + ',';
    parameter.addAttr(Attribute::get(parameter.getContext(), tensors_mark, list));
    const edf::TensorUse* whole = tensor_at(operand);
    if (const auto bytes = whole != nullptr ? fixed_bytes(*whole) : table_bytes(operand))
      parameter.addAttr(Attribute::get(parameter.getContext(), bytes_mark, std::to_string(*bytes)));
  }

 private:
  const edf::TensorUse* tensor_at(const Value* pointer) const {
    const std::optional<std::size_t> slot = argument_slot(*pointer);
    const auto tensor = find_if(tensors_, [&](const edf::TensorUse& each) { return each.first_slot == slot; });
    return tensor != tensors_.end() && is_plain(*tensor) ? &*tensor : nullptr;
  }

  std::optional<Index> guarded(std::size_t slot) const {
    const auto guard = std::ranges::find(guards_, slot, &edf::Guard::slot);
    return guard != guards_.end() ? std::optional(guard->value) : std::nullopt;
  }

  std::optional<std::uint64_t> fixed_bytes(const edf::TensorUse& tensor) const {
    Index cells = 1;
    for (std::size_t digit = 0; digit < tensor.stride_count(); ++digit) {
      const std::size_t axis = tensor.form->digits[digit].axis;
      const Index size = guarded(tensor.extent_slot(axis)).value_or(tensor.axes[axis].size);
      const Index stride = guarded(tensor.stride_slot(digit)).value_or(0);
      if (size <= 0 || stride <= 0) return std::nullopt;  // `dynamic` is negative
      cells += (size - 1) * stride;
    }
    return cells * tensor.cell_size;
  }

  const std::vector<edf::TensorUse>& tensors_;
  std::span<const edf::Guard> guards_;
};

}  // namespace

void mark_tensor_pointers(Function& entry, const edf::Signature& signature, std::span<const edf::Guard> guards) {
  const Marker marker(signature, guards);
  for (const Region& region : all_regions(entry))
    for (Argument& parameter : drop_begin(region.body().args(), Region::first_body_capture))
      if (parameter.getType()->isPointerTy()) marker.mark(parameter, region.operand_for(parameter));
}

bool can_be_small(const Value* pointer) {
  Tensors tensors;
  return all_of(sources_of(pointer, false), [&](const Value* source) { return trace(source, tensors); });
}

void assume_small(const Value* pointer, Module& module) {
  Tensors tensors;
  for (const Value* source : sources_of(pointer, false)) trace(source, tensors);
  for (const std::size_t tensor : tensors)
    module.getOrInsertNamedMetadata(assumed_name)
        ->addOperand(
            MDNode::get(module.getContext(), ConstantAsMetadata::get(Builder(module.getContext()).getInt64(tensor))));
}

std::set<std::size_t> take_small_tensors(Module& module) {
  Tensors tensors;
  if (NamedMDNode* notes = module.getNamedMetadata(assumed_name)) {
    for (const MDNode* note : notes->operands())
      tensors.insert(mdconst::extract<ConstantInt>(note->getOperand(0))->getZExtValue());
    notes->eraseFromParent();
  }
  return tensors;
}

Value* emit_is_small(Builder& builder, const edf::TensorUse& tensor) {
  Value* cells = builder.getInt64(1);
  for (std::size_t digit = 0; digit < tensor.stride_count(); ++digit) {
    Value* steps = emit_slot(builder, tensor.extent_slot(tensor.form->digits[digit].axis));
    steps = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, steps, builder.getInt64(1));
    Value* stride = builder.CreateBinaryIntrinsic(Intrinsic::abs, emit_slot(builder, tensor.stride_slot(digit)),
                                                  builder.getFalse());
    cells = builder.CreateAdd(cells, builder.CreateMul(steps, stride));
  }
  return builder.CreateICmpULE(cells, builder.getInt64(largest_small / static_cast<std::uint64_t>(tensor.cell_size)));
}

std::pair<Value*, Value*> emit_tensor_bounds(Builder& builder, const edf::TensorUse& tensor) {
  Value* zero = builder.getInt64(0);
  Value* size = builder.getInt64(static_cast<std::uint64_t>(tensor.cell_size));
  Value* begin = emit_slot(builder, tensor.first_slot);
  Value* end = builder.CreateAdd(begin, size);
  Value* is_empty = builder.getFalse();
  for (std::size_t digit = 0; digit < tensor.stride_count(); ++digit) {
    Value* steps =
        builder.CreateSub(emit_slot(builder, tensor.extent_slot(tensor.form->digits[digit].axis)), builder.getInt64(1));
    Value* step = builder.CreateMul(emit_slot(builder, tensor.stride_slot(digit)), size);
    Value* reach = builder.CreateMul(steps, step);
    begin = builder.CreateAdd(begin, emit_min(builder, reach, zero));
    end = builder.CreateAdd(end, emit_max(builder, reach, zero));
    is_empty = builder.CreateOr(builder.CreateIsNeg(steps), is_empty);
  }
  return {begin, builder.CreateSelect(is_empty, begin, end)};
}

bool has_bounds(const Value* pointer, const Region& region) {
  const Value* object = object_of(pointer, region);
  return callee_name(*object) == allocate_name || (isa<GlobalVariable>(object) && table_bytes(object)) ||
         (argument_slot(*object) && is_capture(pointer) &&
          can_be_small(region.body().getArg(cast<Argument>(pointer)->getArgNo())));
}

std::pair<Value*, Value*> emit_bounds(Builder& builder, Value* pointer, const Region& region,
                                      const edf::Signature* signature) {
  Value* object = object_of(pointer, region);
  if (const std::optional<std::size_t> slot = argument_slot(*object))
    return emit_tensor_bounds(builder,
                              *std::ranges::find(signature->parameters.tensors, *slot, &edf::TensorUse::first_slot));
  Value* begin = builder.CreatePtrToInt(object, builder.getInt64Ty());
  Value* bytes = isa<CallInst>(object) ? cast<CallInst>(object)->getArgOperand(1)
                                       : builder.getInt64(table_bytes(object).value_or(0));
  return {begin, builder.CreateAdd(begin, bytes)};
}

std::optional<std::uint64_t> table_bytes(const Value* pointer) {
  if (const auto* constant = dyn_cast<GlobalVariable>(pointer); constant != nullptr && constant->hasInitializer())
    return constant->getDataLayout().getTypeStoreSize(constant->getValueType());
  std::uint64_t bytes = 0;
  return to_integer(mark_of(pointer, bytes_mark), bytes) ? std::optional(bytes) : std::nullopt;
}

}  // namespace vcc::compiler
