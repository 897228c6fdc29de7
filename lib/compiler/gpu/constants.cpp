#include "compiler/gpu/constants.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/Endian.h>

#include <stdexcept>

#include "compiler/gpu/intrinsics.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

struct Reference {
  std::uint64_t place;
  const GlobalVariable* target;
  std::uint64_t offset;
};

// A constant's bytes, with zeros where it holds an address.
class Serialised {
 public:
  explicit Serialised(const GlobalVariable& global)
      : bytes(std::max<std::uint64_t>(global.getDataLayout().getTypeAllocSize(global.getValueType()), 1), '\0'),
        layout_(global.getDataLayout()) {
    write(*global.getInitializer(), 0);
  }

  std::string bytes;
  std::vector<Reference> references;

 private:
  void write_number(const APInt& number, std::uint64_t place) {
    StoreIntToMemory(number, reinterpret_cast<std::uint8_t*>(&bytes[place]), divideCeil(number.getBitWidth(), 8));
  }

  void write_address(const Constant& address, std::uint64_t place) {
    APInt offset(64, 0);
    const Value* base = address.stripAndAccumulateConstantOffsets(layout_, offset, true);
    if (const auto* global = dyn_cast<GlobalVariable>(base))
      return references.push_back({place, global, offset.getZExtValue()});
    const auto* number = dyn_cast<ConstantExpr>(base);
    if (number != nullptr && number->getOpcode() == Instruction::IntToPtr && isa<ConstantInt>(number->getOperand(0))) {
      offset += cast<ConstantInt>(number->getOperand(0))->getValue().zextOrTrunc(64);
    } else if (!isa<ConstantPointerNull>(base)) {
      throw std::runtime_error("a constant holds a computed address");
    }
    write_number(offset, place);
  }

  void write(const Constant& value, std::uint64_t place) {
    Type* type = value.getType();
    if (value.isNullValue() || isa<UndefValue>(value)) return;
    if (type->isPointerTy()) return write_address(value, place);
    if (const auto* expression = dyn_cast<ConstantExpr>(&value)) {
      if (expression->getOpcode() != Instruction::PtrToInt || !type->isIntegerTy(64))
        throw std::runtime_error("a constant holds a computed address");
      return write_address(*expression->getOperand(0), place);
    }
    if (type->isIntegerTy()) return write_number(cast<ConstantInt>(value).getValue(), place);
    if (type->isFloatingPointTy()) return write_number(cast<ConstantFP>(value).getValue().bitcastToAPInt(), place);
    if (const auto* data = dyn_cast<ConstantDataSequential>(&value)) {
      copy(data->getRawDataValues(), &bytes[place]);
      return;
    }
    auto* record = dyn_cast<StructType>(type);
    for (unsigned i = 0; const Constant* member = value.getAggregateElement(i); ++i)
      write(*member, place + (record != nullptr ? layout_.getStructLayout(record)->getElementOffset(i)
                                                : i * layout_.getTypeAllocSize(member->getType())));
  }

  const DataLayout& layout_;
};

// Each variant brings the same tables, so equal bytes that an earlier one left are used again. Within a variant, each
// constant keeps an address of its own: `first_free` only grows.
std::uint64_t place_in(edf::GpuImage& image, const Serialised& constant, Align alignment, std::uint64_t& first_free) {
  const std::uint64_t size = constant.bytes.size();
  std::uint64_t place = alignTo(first_free, alignment);
  const auto is_relocated = [&](std::uint64_t at) { return at + 8 > place && at < place + size; };
  if (!constant.references.empty() || place + size > image.constants.size() ||
      image.constants.compare(place, size, constant.bytes) != 0 || any_of(image.relocations, is_relocated)) {
    place = alignTo(image.constants.size(), alignment);
    image.constants.resize(place);
    image.constants += constant.bytes;
  }
  first_free = place + size;
  return place;
}

}  // namespace

void pool_constants(Module& module, edf::GpuImage& image) {
  DenseMap<const GlobalVariable*, std::uint64_t> places;
  std::vector<Reference> references;
  std::uint64_t first_free = 0;
  for (const GlobalVariable& global : module.globals()) {
    const Serialised constant(global);
    const std::uint64_t place =
        place_in(image, constant, module.getDataLayout().getPreferredAlign(&global), first_free);
    places[&global] = place;
    for (const Reference& reference : constant.references)
      references.push_back({place + reference.place, reference.target, reference.offset});
  }
  for (const Reference& reference : references) {
    support::endian::write64le(&image.constants[reference.place], places.at(reference.target) + reference.offset);
    image.relocations.push_back(reference.place);
  }

  for (GlobalVariable& global : module.globals()) global.setInitializer(nullptr);
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(make_pointer_range(module.globals())));
  for (GlobalVariable& global : make_early_inc_range(module.globals())) {
    global.removeDeadConstantUsers();
    DenseMap<Function*, Value*> addresses;
    for (Use& use : make_early_inc_range(global.uses())) {
      BasicBlock& start = cast<Instruction>(use.getUser())->getFunction()->getEntryBlock();
      Builder builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
      Value*& address = addresses[start.getParent()];
      if (address == nullptr)
        address = builder.CreatePtrAdd(emit_given_address(builder, edf::Constants), builder.getInt64(places[&global]));
      use.set(address);
    }
    global.eraseFromParent();
  }
}

}  // namespace vcc::compiler::gpu
