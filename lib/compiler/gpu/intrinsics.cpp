#include "compiler/gpu/intrinsics.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

constexpr Intrinsic::ID registers[][3] = {
    {Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y, Intrinsic::nvvm_read_ptx_sreg_tid_z},
    {Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y, Intrinsic::nvvm_read_ptx_sreg_ntid_z},
    {Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
     Intrinsic::nvvm_read_ptx_sreg_ctaid_z},
    {Intrinsic::nvvm_read_ptx_sreg_nctaid_x, Intrinsic::nvvm_read_ptx_sreg_nctaid_y,
     Intrinsic::nvvm_read_ptx_sreg_nctaid_z}};

}  // namespace

Value* emit_id(Builder& builder, Id id, unsigned axis) {
  return builder.CreateZExt(builder.CreateIntrinsic(registers[static_cast<unsigned>(id)][axis], {}),
                            builder.getInt64Ty());
}

std::optional<std::pair<Id, unsigned>> id_read_by(Intrinsic::ID intrinsic) {
  for (const auto& [id, axes] : enumerate(registers))
    if (const auto* found = find(axes, intrinsic); found != std::end(axes))
      return std::pair(static_cast<Id>(id), static_cast<unsigned>(found - axes));
  return std::nullopt;
}

void emit_block_barrier(Builder& builder) {
  builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
}

Constant* shared_memory(Module& module, std::uint64_t bytes, Align alignment) {
  Type* type = ArrayType::get(Type::getInt8Ty(module.getContext()), bytes);
  auto* memory = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type), "shared",
                                    nullptr, GlobalValue::NotThreadLocal, shared_space);
  memory->setAlignment(std::max(alignment, Align(16)));
  return ConstantExpr::getAddrSpaceCast(memory, PointerType::getUnqual(module.getContext()));
}

Value* emit_given_address(Builder& builder, edf::Word word) {
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      given_address_name, builder.getPtrTy(), builder.getInt32Ty());
  make_pure(*cast<Function>(callee.getCallee()));
  return builder.CreateCall(callee, builder.getInt32(word));
}

void keep_loops_rolled(Function& function) { forbid_loop_vectorizer(function); }

}  // namespace vcc::compiler::gpu
