#include "compile.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/TargetMachine.h>
#include <stdio.h>
#include <stdlib.h>

/* The operands of a call of vcc.region. */
enum { BODY = 0, TOTAL = 2, COUNTS = 3, AXES = 3, CAPTURES = COUNTS + AXES };

VccStatus fail_with(VccMessage* why, const char* text) {
  snprintf(why->text, sizeof why->text, "%s", text);
  return VCC_FAILED;
}

/* Writes the loops from `axis` inward. `arguments` are the body's: the indices, the total, then the captures. */
static void write_loops(LLVMBuilderRef builder, LLVMValueRef body, LLVMValueRef* arguments, unsigned axis) {
  if (axis == AXES) {
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(body), body, arguments, LLVMCountParams(body), "");
    return;
  }
  LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
  LLVMValueRef function = LLVMGetBasicBlockParent(before);
  LLVMValueRef count = LLVMGetParam(function, COUNTS + axis);
  LLVMTypeRef index_type = LLVMTypeOf(count);
  LLVMContextRef context = LLVMGetTypeContext(index_type);
  LLVMBasicBlockRef test = LLVMAppendBasicBlockInContext(context, function, "test");
  LLVMBasicBlockRef step = LLVMAppendBasicBlockInContext(context, function, "step");
  LLVMBasicBlockRef after = LLVMAppendBasicBlockInContext(context, function, "after");

  /* An outer count may be huge when an inner one is empty. */
  for (unsigned inner = axis + 1; inner < AXES; ++inner) {
    LLVMValueRef zero = LLVMConstNull(index_type);
    LLVMValueRef is_empty = LLVMBuildICmp(builder, LLVMIntSLE, LLVMGetParam(function, COUNTS + inner), zero, "");
    count = LLVMBuildSelect(builder, is_empty, zero, count, "");
  }
  LLVMBuildBr(builder, test);
  LLVMPositionBuilderAtEnd(builder, test);
  LLVMValueRef index = arguments[axis] = LLVMBuildPhi(builder, index_type, "index");
  LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntSLT, index, count, ""), step, after);
  LLVMPositionBuilderAtEnd(builder, step);
  write_loops(builder, body, arguments, axis + 1);
  LLVMValueRef values[] = {LLVMConstNull(index_type), LLVMBuildAdd(builder, index, LLVMConstInt(index_type, 1, 0), "")};
  LLVMBasicBlockRef blocks[] = {before, LLVMGetInsertBlock(builder)};
  LLVMAddIncoming(index, values, blocks, 2);
  LLVMBuildBr(builder, test);
  LLVMPositionBuilderAtEnd(builder, after);
}

/* A real device would spread a region over its hardware. This one calls the body for each index in turn, and a
 * reduction then needs no merging: the body adds to the one total. */
static void lower_region(LLVMModuleRef module, LLVMValueRef call) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  const unsigned count = LLVMGetNumArgOperands(call);
  LLVMValueRef operands[count];
  LLVMTypeRef types[count];
  for (unsigned i = 0; i < count; ++i) types[i] = LLVMTypeOf(operands[i] = LLVMGetOperand(call, i));
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), types, count, 0);
  LLVMValueRef loops = LLVMAddFunction(module, "loops", type);
  LLVMSetLinkage(loops, LLVMInternalLinkage);

  LLVMValueRef arguments[count];
  arguments[AXES] = LLVMGetParam(loops, TOTAL);
  for (unsigned i = CAPTURES; i < count; ++i) arguments[AXES + 1 + i - CAPTURES] = LLVMGetParam(loops, i);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, loops, ""));
  write_loops(builder, operands[BODY], arguments, 0);
  LLVMBuildRetVoid(builder);

  LLVMPositionBuilderBefore(builder, call);
  LLVMBuildCall2(builder, type, loops, operands, count, "");
  LLVMInstructionEraseFromParent(call);
  LLVMDisposeBuilder(builder);
}

static VccStatus emit_object(LLVMModuleRef module, const VccSink* sink, VccMessage* why) {
  LLVMTargetRef target = NULL;
  LLVMMemoryBufferRef object = NULL;
  char* error = NULL;
  if (!LLVMGetTargetFromTriple(LLVMGetTarget(module), &target, &error)) {
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, LLVMGetTarget(module), "", "", LLVMCodeGenLevelNone,
                                                           LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &object);
    LLVMDisposeTargetMachine(machine);
  }
  if (error != NULL) {
    fail_with(why, error);
    LLVMDisposeMessage(error);
    return VCC_FAILED;
  }
  sink->append(sink->runtime, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
  LLVMDisposeMemoryBuffer(object);
  return VCC_OK;
}

VccStatus finalize(uint32_t index, const VccPortable* source, const VccSink* sink, VccMessage* why) {
  (void)index;
  if (getenv("SAMPLE_DRIVER_LOG") != NULL) fprintf(stderr, "finalising %s\n", source->kernel);
  LLVMContextRef context = LLVMContextCreate();
  LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(source->bitcode, source->bitcode_size, "", 0);
  LLVMModuleRef module = NULL;
  VccStatus status = VCC_FAILED;
  if (LLVMParseBitcodeInContext2(context, bitcode, &module)) {
    fail_with(why, "its bitcode cannot be read");
  } else {
    LLVMStripModuleDebugInfo(module);
    LLVMValueRef region = LLVMGetNamedFunction(module, "vcc.region");
    while (region != NULL && LLVMGetFirstUse(region) != NULL)
      lower_region(module, LLVMGetUser(LLVMGetFirstUse(region)));
    status = emit_object(module, sink, why);
  }
  LLVMDisposeMemoryBuffer(bitcode);
  LLVMContextDispose(context);
  return status;
}
