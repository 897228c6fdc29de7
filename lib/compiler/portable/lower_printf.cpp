#include "compiler/portable/lower_printf.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <vcc/error.hpp>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "edf/print_abi.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;
using edf::PrintedAs;

namespace {

bool can_print_as(PrintedAs kind, const Type& type) {
  switch (kind) {
    case PrintedAs::Int: return type.isIntegerTy(32);
    case PrintedAs::Long: return type.isIntegerTy(64);
    case PrintedAs::Real: return type.isDoubleTy();
    default: return type.isPointerTy();
  }
}

const char* advice_for(const Type& type) {
  if (type.isIntegerTy()) return type.isIntegerTy(64) ? "a 64-bit integer; write %ld" : "an int; write %d";
  return type.isDoubleTy() ? "a floating-point number; write %g" : "this value";
}

// With a precision, the array need not end in a zero. `star` is the value before the string.
Value* emit_length(Builder& builder, Value* string, StringRef conversion, Value* star) {
  Value* most = builder.getInt64(edf::longest_printed_string);
  if (StringRef precision = conversion.split('.').second; !precision.empty()) {
    std::uint64_t number = 0;
    precision.consumeInteger(10, number);
    most = builder.CreateBinaryIntrinsic(
        Intrinsic::umin, most,
        precision.starts_with('*') ? builder.CreateZExt(star, most->getType()) : builder.getInt64(number));
  }
  if (StringRef known; getConstantStringInfo(string, known))
    return emit_min(builder, most, builder.getInt64(known.size()));
  most = builder.CreateSelect(builder.CreateIsNull(string), builder.getInt64(0), most);

  Function* function = builder.GetInsertBlock()->getParent();
  BasicBlock* before = builder.GetInsertBlock();
  const auto new_block = [&] { return BasicBlock::Create(builder.getContext(), "", function); };
  const auto [test, look, end] = std::array{new_block(), new_block(), new_block()};
  builder.CreateBr(test);
  builder.SetInsertPoint(test);
  PHINode* length = builder.CreatePHI(most->getType(), 2);
  builder.CreateCondBr(builder.CreateICmpULT(length, most), look, end);
  builder.SetInsertPoint(look);
  length->addIncoming(builder.getInt64(0), before);
  length->addIncoming(builder.CreateAdd(length, builder.getInt64(1)), look);
  builder.CreateCondBr(
      builder.CreateIsNull(builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(string, length))), end, test);
  builder.SetInsertPoint(end);
  return length;
}

// One word of a record, and for a string's length, the string that follows it.
struct Item {
  Value* word;
  Value* string = nullptr;
};

std::vector<Item> items_of(Builder& builder, CallInst& call, StringRef format, std::size_t number) {
  std::vector<Item> items{{builder.getInt64(number)}};
  for (const edf::FormatPiece& piece : edf::parse_format(format)) {
    for (const PrintedAs kind : piece.values) {
      const auto position = static_cast<unsigned>(items.size());
      Value* value = call.getArgOperand(position);
      if (kind == PrintedAs::String) {
        items.push_back({emit_length(builder, value, piece.conversion, call.getArgOperand(position - 1)), value});
      } else {
        items.push_back({kind == PrintedAs::Int ? builder.CreateSExt(value, builder.getInt64Ty())
                                                : builder.CreateBitOrPointerCast(value, builder.getInt64Ty())});
      }
    }
  }
  return items;
}

void emit_record(Builder& builder, Value* buffer, ArrayRef<Item> items) {
  const auto words_of = [&](const Item& item) -> Value* {
    Value* one = builder.getInt64(1);
    return item.string != nullptr ? builder.CreateAdd(emit_divide_up(builder, item.word, builder.getInt64(8)), one)
                                  : one;
  };
  const auto update_count = [&](AtomicRMWInst::BinOp operation, Value* value) {
    return builder.CreateAtomicRMW(operation, buffer, builder.CreateTrunc(value, builder.getInt32Ty()), Align(8),
                                   AtomicOrdering::Monotonic);
  };
  Value* size = builder.getInt64(0);
  for (const Item& item : items) size = builder.CreateAdd(size, words_of(item));
  Value* first = builder.CreateZExt(update_count(AtomicRMWInst::Add, size), size->getType());
  Value* most = builder.getInt64(edf::most_print_words);
  Value* start = builder.CreateGEP(builder.getInt64Ty(), buffer, builder.CreateAdd(first, builder.getInt64(1)));
  emit_if(
      builder, builder.CreateICmpULE(builder.CreateAdd(first, size), most),
      [&] {
        Value* at = start;
        for (const Item& item : items) {
          builder.CreateStore(item.word, at);
          if (item.string != nullptr)
            emit_for(builder, builder.getInt64(0), item.word, 1, [&](Value* i) {
              Value* letter = builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(item.string, i));
              builder.CreateStore(letter, builder.CreatePtrAdd(at, builder.CreateAdd(i, builder.getInt64(8))));
            });
          at = builder.CreateGEP(builder.getInt64Ty(), at, words_of(item));
        }
      },
      [&] {
        // So that the count cannot wrap.
        update_count(AtomicRMWInst::UMin, builder.getInt64(edf::most_print_words + 1));
        emit_if(builder, builder.CreateICmpULE(first, most), [&] { builder.CreateStore(builder.getInt64(0), start); });
      });
}

}  // namespace

std::string printf_problem(const CallBase& call) try {
  StringRef format;
  if (call.arg_empty() || !getConstantStringInfo(call.getArgOperand(0), format))
    return "a kernel's printf needs a literal format";
  if (!call.use_empty()) return "a kernel cannot use the result of printf, whose text is made after the launch";
  unsigned position = 1;
  for (const edf::FormatPiece& piece : edf::parse_format(format)) {
    for (const PrintedAs kind : piece.values) {
      if (position == call.arg_size()) return cat("printf has no value for '", piece.conversion, '\'');
      if (const Type& type = *call.getArgOperand(position++)->getType(); !can_print_as(kind, type))
        return cat("printf's '", piece.conversion, "' does not take ", advice_for(type));
    }
  }
  return "";
} catch (const Error& error) {
  return cat("a kernel's printf cannot ", error.what());
}

std::vector<std::string> lower_printf(Function& entry, std::size_t slot) {
  const SmallVector<CallInst*> calls = calls_to(entry, printf_name);
  if (calls.empty()) return {};
  Builder builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Value* buffer =
      builder.CreateLoad(builder.getPtrTy(), builder.CreateConstGEP1_64(builder.getInt64Ty(), entry.getArg(1), slot));
  std::vector<std::string> formats;
  for (CallInst* call : calls) {
    StringRef format;
    getConstantStringInfo(call->getArgOperand(0), format);
    formats.push_back(format.str());
    BasicBlock* before = call->getParent();
    BasicBlock* after = before->splitBasicBlock(call->getIterator());
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    builder.SetCurrentDebugLocation(call->getDebugLoc());
    emit_record(builder, buffer, items_of(builder, *call, format, formats.size()));
    builder.CreateBr(after);
    call->eraseFromParent();
  }
  return formats;
}

}  // namespace vcc::compiler
