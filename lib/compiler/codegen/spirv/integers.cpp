#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/codegen/spirv/legalise.hpp"
#include "compiler/ir/builder.hpp"

namespace vcc::compiler::spirv {

using namespace llvm;

namespace {

// Lowest first. The bits above the integer's width are zero.
using Words = SmallVector<Value*, 2>;

bool is_odd(const Type* type) {
  return type->isIntegerTy() && !is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
}

unsigned width(const Value* value) { return value->getType()->getScalarSizeInBits(); }

// A SPIR-V Boolean has logic, but no arithmetic, order or place in memory.
bool misuses_booleans(const Instruction& instruction) {
  if (isa<LoadInst>(instruction)) return instruction.getType()->isIntegerTy(1);
  return instruction.getNumOperands() != 0 && instruction.getOperand(0)->getType()->isIntegerTy(1) &&
         (isa<ICmpInst, StoreInst, SIToFPInst, UIToFPInst>(instruction) ||
          (instruction.isBinaryOp() && !instruction.isBitwiseLogicOp()));
}

// Arithmetic on whole words, which knows nothing of widths.
class Arithmetic {
 public:
  explicit Arithmetic(Builder& builder) : builder_(builder), zero_(builder.getInt64(0)) {}

  Words add(const Words& left, const Words& right, Value* carry) {
    Words sum;
    for (const auto& [first, second] : zip(left, right)) {
      Value* partial = builder_.CreateAdd(first, second);
      sum.push_back(builder_.CreateAdd(partial, carry));
      Value* wraps = builder_.CreateICmpULT(partial, first);
      carry =
          builder_.CreateZExt(builder_.CreateOr(wraps, builder_.CreateICmpULT(sum.back(), partial)), zero_->getType());
    }
    return sum;
  }

  Words subtract(const Words& left, Words right) {
    for (Value*& word : right) word = builder_.CreateNot(word);
    return add(left, right, builder_.getInt64(1));
  }

  Words multiply(const Words& left, const Words& right) {
    Words product(left.size(), zero_);
    for (std::size_t i = 0; i < left.size(); ++i) {
      for (std::size_t j = 0; i + j < left.size(); ++j) {
        Words term(left.size(), zero_);
        term[i + j] = builder_.CreateMul(left[i], right[j]);
        if (i + j + 1 < left.size()) term[i + j + 1] = high_product(left[i], right[j]);
        product = add(product, term, zero_);
      }
    }
    return product;
  }

  // `fill` comes in from above.
  Words shift(const Words& value, Value* amount, bool left, Value* fill) {
    const auto size = static_cast<std::ptrdiff_t>(value.size());
    const auto word = [&](std::ptrdiff_t at) { return at < 0 ? zero_ : at >= size ? fill : value[at]; };
    Value* bits = builder_.CreateAnd(amount, 63);
    Value* rest = builder_.CreateXor(bits, 63);
    const auto toward = left ? Instruction::Shl : Instruction::LShr;
    const auto away = left ? Instruction::LShr : Instruction::Shl;
    const std::ptrdiff_t direction = left ? -1 : 1;
    Words result(value.size(), zero_);
    for (std::ptrdiff_t skipped = 0; skipped < size; ++skipped) {
      Value* applies = builder_.CreateICmpEQ(builder_.CreateLShr(amount, 6), builder_.getInt64(skipped));
      for (std::ptrdiff_t at = 0; at < size; ++at) {
        Value* near = builder_.CreateBinOp(toward, word(at + direction * skipped), bits);
        Value* far = builder_.CreateBinOp(away, word(at + direction * (skipped + 1)), builder_.getInt64(1));
        result[at] =
            builder_.CreateSelect(applies, builder_.CreateOr(near, builder_.CreateBinOp(away, far, rest)), result[at]);
      }
    }
    return result;
  }

  // The highest word that differs decides.
  Value* compare(CmpInst::Predicate predicate, const Words& left, const Words& right) {
    Value* result = nullptr;
    for (const auto& [at, first, second] : enumerate(left, right)) {
      const bool is_top = at + 1 == left.size();
      Value* here = builder_.CreateICmp(is_top ? predicate : ICmpInst::getUnsignedPredicate(predicate), first, second);
      result = result == nullptr ? here : builder_.CreateSelect(builder_.CreateICmpEQ(first, second), result, here);
    }
    return result;
  }

 private:
  Value* high_product(Value* left, Value* right) {
    const auto low = [&](Value* word) { return builder_.CreateAnd(word, 0xffffffff); };
    const auto high = [&](Value* word) { return builder_.CreateLShr(word, 32); };
    const std::array<Value*, 4> halves{low(left), high(left), low(right), high(right)};
    Value* carried = high(builder_.CreateMul(halves[0], halves[2]));
    Value* first = builder_.CreateAdd(builder_.CreateMul(halves[1], halves[2]), carried);
    Value* kept = low(first);
    Value* second = builder_.CreateAdd(builder_.CreateMul(halves[0], halves[3]), kept);
    Value* top = builder_.CreateMul(halves[1], halves[3]);
    top = builder_.CreateAdd(top, high(first));
    return builder_.CreateAdd(top, high(second));
  }

  Builder& builder_;
  Value* zero_;
};

class Splitter {
 public:
  explicit Splitter(Function& kernel)
      : kernel_(kernel), builder_(kernel.getContext()), arithmetic_(builder_), word_(builder_.getInt64Ty()) {}

  void run() {
    SmallVector<Instruction*> originals;
    for (BasicBlock* block : ReversePostOrderTraversal(&kernel_))
      for (Instruction& instruction : *block)
        if (is_odd(instruction.getType()) || misuses_booleans(instruction) ||
            any_of(instruction.operands(), [](const Value* operand) { return is_odd(operand->getType()); }))
          originals.push_back(&instruction);
    for (Instruction* instruction : originals) {
      builder_.SetInsertPoint(instruction);
      reduce(*instruction);
    }
    for (Instruction* instruction : originals)
      if (auto* phi = dyn_cast<PHINode>(instruction))
        for (BasicBlock* from : phi->blocks())
          for (const auto& [joined, word] : zip(split(phi), split(phi->getIncomingValueForBlock(from))))
            cast<PHINode>(joined)->addIncoming(word, from);
    for (Instruction* instruction : originals) instruction->dropAllReferences();
    for (Instruction* instruction : originals) instruction->eraseFromParent();
  }

 private:
  Words split(Value* value) {
    if (!is_odd(value->getType())) return {builder_.CreateZExt(value, word_)};
    if (isa<Instruction>(value)) return words_.at(value);
    const APInt number = isa<ConstantInt>(value) ? cast<ConstantInt>(value)->getValue() : APInt::getZero(width(value));
    Words words;
    for (const std::uint64_t word : ArrayRef(number.getRawData(), number.getNumWords()))
      words.push_back(builder_.getInt64(word));
    return words;
  }

  // With the bits above its width as copies of the sign, if that is wanted.
  Words extended(Value* value, bool is_signed, std::size_t size = 0) {
    Words words = split(value);
    const unsigned spare = 64 * words.size() - width(value);
    if (is_signed) words.back() = builder_.CreateAShr(builder_.CreateShl(words.back(), spare), spare);
    if (size != 0) words.resize(size, is_signed ? builder_.CreateAShr(words.back(), 63) : builder_.getInt64(0));
    return words;
  }

  void define(Instruction& instruction, Words words) {
    if (!is_odd(instruction.getType()))
      return instruction.replaceAllUsesWith(builder_.CreateTrunc(words.front(), instruction.getType()));
    if (const unsigned top = width(&instruction) % 64; top != 0)
      words.back() = builder_.CreateAnd(words.back(), maskTrailingOnes<std::uint64_t>(top));
    words_[&instruction] = std::move(words);
  }

  Words binary(Instruction& instruction) {
    const auto opcode = static_cast<Instruction::BinaryOps>(instruction.getOpcode());
    const bool is_signed = is_contained({Instruction::AShr, Instruction::SDiv, Instruction::SRem}, opcode);
    Words left = extended(instruction.getOperand(0), is_signed);
    const Words right = extended(instruction.getOperand(1), is_signed && !instruction.isShift());
    Value* zero = builder_.getInt64(0);
    if (left.size() > 1 && !instruction.isBitwiseLogicOp()) {
      if (opcode == Instruction::Add) return arithmetic_.add(left, right, zero);
      if (opcode == Instruction::Sub) return arithmetic_.subtract(left, right);
      if (opcode == Instruction::Mul) return arithmetic_.multiply(left, right);
      if (!instruction.isShift()) refuse(instruction);
      return arithmetic_.shift(left, right.front(), opcode == Instruction::Shl,
                               is_signed ? builder_.CreateAShr(left.back(), 63) : zero);
    }
    for (const auto& [first, second] : zip(left, right)) first = builder_.CreateBinOp(opcode, first, second);
    return left;
  }

  // In the largest pieces that the alignment allows. The address has been made from a number.
  void for_each_piece(Instruction& access,
                      function_ref<void(Value* address, Type*, unsigned word, unsigned bit)> visit) {
    auto* pointer = cast<IntToPtrInst>(getLoadStorePointerOperand(&access));
    const std::uint64_t size = divideCeil(getLoadStoreType(&access)->getIntegerBitWidth(), 8);
    for (std::uint64_t offset = 0, piece = 0; offset < size; offset += piece) {
      piece = std::min({getLoadStoreAlignment(&access).value(), std::bit_floor(size - offset), std::uint64_t{8}});
      Value* address = builder_.CreateAdd(pointer->getOperand(0), builder_.getInt64(offset));
      visit(builder_.Insert(new IntToPtrInst(address, pointer->getType())), builder_.getIntNTy(8 * piece), offset / 8,
            8 * (offset % 8));
    }
  }

  void reduce_cast(CastInst& cast) {
    Value* source = cast.getOperand(0);
    const bool is_signed = isa<SExtInst, SIToFPInst, FPToSIInst>(cast);
    if (cast.isIntegerCast()) return define(cast, extended(source, is_signed, divideCeil(width(&cast), 64)));
    if (isa<BitCastInst>(cast) || width(source) > 64 || width(&cast) > 64) refuse(cast);
    if (cast.getType()->isIntegerTy()) return define(cast, {builder_.CreateCast(cast.getOpcode(), source, word_)});
    cast.replaceAllUsesWith(builder_.CreateCast(cast.getOpcode(), extended(source, is_signed).front(), cast.getType()));
  }

  void reduce(Instruction& instruction) {
    Words words(divideCeil(width(&instruction), 64), builder_.getInt64(0));
    if (auto* cast = dyn_cast<CastInst>(&instruction)) {
      reduce_cast(*cast);
    } else if (instruction.isBinaryOp()) {
      define(instruction, binary(instruction));
    } else if (auto* compare = dyn_cast<ICmpInst>(&instruction)) {
      const Words left = extended(compare->getOperand(0), compare->isSigned());
      const Words right = extended(compare->getOperand(1), compare->isSigned());
      compare->replaceAllUsesWith(arithmetic_.compare(compare->getPredicate(), left, right));
    } else if (isa<SelectInst>(instruction)) {
      for (const auto& [word, chosen, other] :
           zip(words, split(instruction.getOperand(1)), split(instruction.getOperand(2))))
        word = builder_.CreateSelect(instruction.getOperand(0), chosen, other);
      words_[&instruction] = words;
    } else if (isa<PHINode>(instruction)) {
      for (Value*& word : words) word = builder_.CreatePHI(word_, 2);
      words_[&instruction] = words;
    } else if (isa<LoadInst>(instruction)) {
      for_each_piece(instruction, [&](Value* address, Type* type, unsigned word, unsigned bit) {
        Value* piece = builder_.CreateZExt(builder_.CreateLoad(type, address), word_);
        words[word] = builder_.CreateOr(builder_.CreateShl(piece, bit), words[word]);
      });
      define(instruction, words);
    } else if (isa<StoreInst>(instruction)) {
      words = split(instruction.getOperand(0));
      for_each_piece(instruction, [&](Value* address, Type* type, unsigned word, unsigned bit) {
        builder_.CreateStore(builder_.CreateTrunc(builder_.CreateLShr(words[word], bit), type), address);
      });
    } else {
      refuse(instruction);
    }
  }

  [[noreturn]] static void refuse(const Instruction& instruction) {
    throw std::runtime_error(std::string("SPIR-V has no wide or odd integers for ") + instruction.getOpcodeName());
  }

  Function& kernel_;
  Builder builder_;
  Arithmetic arithmetic_;
  Type* word_;
  DenseMap<Value*, Words> words_;
};

}  // namespace

void legalise_integers(Function& kernel) { Splitter(kernel).run(); }

}  // namespace vcc::compiler::spirv
