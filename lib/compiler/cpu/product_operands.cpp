#include "compiler/cpu/product_operands.hpp"

#include "compiler/cpu/emission.hpp"
#include "compiler/cpu/product_kernel.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Constant* padding_of(Type* type) {
  return type->isIntegerTy() ? ConstantInt::get(type, 0) : ConstantFP::getNegativeZero(type);
}

// Writes one lane's operands, one step after another.
class OperandWriter {
 public:
  OperandWriter(Builder& builder, const PackedSide::Source& source, const ProductSide& side, unsigned lanes,
                Value* cell)
      : builder_(builder),
        source_(source),
        side_(side),
        type_(source.product.sum.type()),
        lanes_(lanes),
        cell_(cell),
        step_(emit_local(builder, builder.getInt64Ty())),
        word_(emit_local(builder, type_)) {
    builder.CreateStore(builder.getInt64(0), step_);
    builder.CreateStore(Constant::getNullValue(type_), word_);
  }

  void write(Replayer& replayer) {
    write_parts(replayer, source_.product.sum.parts);
    Value* spare = builder_.CreateAnd(builder_.CreateNeg(source_.steps.count), source_.schedule.dot - 1);
    emit_for(builder_, builder_.getInt64(0), spare, 1, [&](Value*) { append(padding_of(type_)); });
  }

 private:
  bool is_of_rows() const { return &side_ == &source_.product.rows; }

  void write_parts(Replayer& replayer, const std::vector<SumPart>& parts) {
    for (const SumPart& part : parts) {
      if (part.loop == nullptr) {
        write_term(replayer, part);
        continue;
      }
      const Span positions = source_.steps.positions.at(part.loop);
      emit_for(builder_, positions.begin, positions.end, 1, [&](Value* position) {
        Replayer inside = replayer.at(*part.loop, position);
        write_parts(inside, part.parts);
      });
    }
  }

  void write_term(Replayer& replayer, const SumPart& term) {
    Value* operand = replayer.product(source_.product.factors_of(term, side_), term.is_negated && is_of_rows());
    // This turns -0 into +0.
    if (side_.is_padded) operand = emit_add(builder_, operand, Constant::getNullValue(type_));
    append(builder_.CreateSelect(replayer.all(source_.product.conditions_of(term, side_)), operand, padding_of(type_)));
  }

  // A dot product's steps are shifted in from the top, and the last of them stores the whole word.
  void append(Value* operand) {
    if (const unsigned bits = 32 / source_.schedule.dot; source_.dot) {
      Value* earlier = builder_.CreateLShr(builder_.CreateLoad(type_, word_), bits);
      operand = builder_.CreateOr(earlier, builder_.CreateShl(operand, 32 - bits));
      builder_.CreateStore(operand, word_);
      if (is_of_rows() && source_.dot->flips_rows) operand = builder_.CreateXor(operand, flipped_zeros);
    }
    Value* step = builder_.CreateLoad(builder_.getInt64Ty(), step_);
    Value* word = builder_.CreateUDiv(step, builder_.getInt64(source_.schedule.dot));
    builder_.CreateStore(operand, builder_.CreateGEP(ArrayType::get(type_, lanes_), cell_, word));
    builder_.CreateStore(builder_.CreateAdd(step, builder_.getInt64(1)), step_);
  }

  Builder& builder_;
  const PackedSide::Source& source_;
  const ProductSide& side_;
  Type* type_;
  unsigned lanes_;
  Value* cell_;
  Value* step_;
  Value* word_;
};

}  // namespace

PackedSide::PackedSide(Builder& builder, const Source& source, const ProductSide& side, const Planning& planning)
    : lanes(&side == &source.product.rows ? source.schedule.rows : source.schedule.lanes),
      words(emit_divide_up(builder, source.steps.count, builder.getInt64(source.schedule.dot))),
      side_(side) {
  const Region& region = source.region;
  Type* type = source.product.sum.type();
  const unsigned bits = type->getScalarSizeInBits();
  const bool is_flipped = &side == &source.product.rows && source.dot && source.dot->flips_rows;
  padding_ = is_flipped ? builder.getInt32(flipped_zeros)
                        : ConstantExpr::getBitCast(padding_of(type), builder.getIntNTy(bits));
  groups_in_line_ = emit_divide_up(builder, region.count(side.axis), builder.getInt64(lanes));
  groups = side.outer ? builder.CreateMul(groups_in_line_, region.count(*side.outer)) : groups_in_line_;
  group_bytes =
      builder.CreateAdd(emit_whole_lines(builder, builder.CreateMul(words, builder.getInt64(lanes * bits / 8))),
                        builder.getInt64(edf::cache_line));

  const LaneStep operands(builder, {side.axis, lanes, type, region.count(side.axis)}, planning,
                          [&](PerAxis<Value*> indices, Value* cell, Value* is_inside) {
                            for (unsigned axis = 0; axis < region_axes; ++axis)
                              if (!side.known[axis]) indices[axis] = nullptr;
                            Replayer replayer(builder, source.product.sum, indices, region.captures(), &source.bounds);
                            replayer.require(is_inside);
                            OperandWriter(builder, source, side, lanes, cell).write(replayer);
                          });
  Type* index = builder.getInt64Ty();
  pack_ = write_closure(builder, "pack", {index, index, index, builder.getPtrTy()}, [&](const Values& parameters) {
    Value* buffer = parameters.back();
    Value* cells = words_in(builder, buffer);
    operands.call(builder, {parameters[0], parameters[1], parameters[2]}, cells);
    if (!side.is_padded) return;
    Value* size = builder.getInt64(lanes);
    Value* last = builder.CreateSub(builder.CreateMul(words, size), builder.getInt64(1));
    Value* first = skip_padding(builder, cells, builder.getInt64(0), last, 1);
    last = skip_padding(builder, cells, last, first, -1);
    builder.CreateStore(builder.CreateUDiv(first, size), buffer);
    Value* end = builder.CreateAdd(builder.CreateUDiv(last, size), builder.getInt64(1));
    builder.CreateStore(end, builder.CreateConstGEP1_64(index, buffer, 1));
  });
  inline_calls(*pack_.function);
  forbid_loop_vectorizer(*pack_.function);
  pack_.function->addFnAttr(Attribute::NoInline);
}

// The first cell on the way that is no padding, or else `to`.
Value* PackedSide::skip_padding(Builder& builder, Value* cells, Value* from, Value* to, int step) const {
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = BasicBlock::Create(builder.getContext(), "", before->getParent());
  BasicBlock* after = BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode* at = builder.CreatePHI(from->getType(), 2);
  at->addIncoming(from, before);
  at->addIncoming(builder.CreateAdd(at, ConstantInt::getSigned(from->getType(), step)), loop);
  Value* is_padding = builder.CreateICmpEQ(
      builder.CreateLoad(padding_->getType(), builder.CreateGEP(padding_->getType(), cells, at)), padding_);
  builder.CreateCondBr(builder.CreateAnd(builder.CreateICmpNE(at, to), is_padding), loop, after);
  builder.SetInsertPoint(after);
  return at;
}

void PackedSide::locate(Builder& builder, Value* group, PerAxis<Value*>& indices) const {
  if (side_.outer) {
    indices[*side_.outer] = builder.CreateUDiv(group, groups_in_line_);
    group = builder.CreateURem(group, groups_in_line_);
  }
  indices[side_.axis] = builder.CreateMul(group, builder.getInt64(lanes));
}

void PackedSide::pack(Builder& builder, Value* group, PerAxis<Value*> indices, Value* buffer) const {
  locate(builder, group, indices);
  pack_.call(builder, {indices[0], indices[1], indices[2], buffer});
}

Span PackedSide::live_words(Builder& builder, Value* buffer) const {
  if (!side_.is_padded) return {builder.getInt64(0), words};
  Type* index = builder.getInt64Ty();
  return {builder.CreateLoad(index, buffer), builder.CreateLoad(index, builder.CreateConstGEP1_64(index, buffer, 1))};
}

Value* PackedSide::words_in(Builder& builder, Value* buffer) {
  return builder.CreatePtrAdd(buffer, builder.getInt64(edf::cache_line));
}

}  // namespace vcc::compiler
