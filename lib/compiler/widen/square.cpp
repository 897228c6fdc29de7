#include "compiler/widen/square.hpp"

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

Function* in_square(Function& body, unsigned row_axis, unsigned axis, unsigned columns) {
  Builder builder(body.getContext());
  SmallVector<Type*> parameters(body.getFunctionType()->params());
  parameters.append(2, builder.getInt64Ty());
  Function* square = start_function(builder, *body.getParent(), "square", builder.getVoidTy(), parameters);
  SmallVector<Value*> arguments = parameters_of(*square);
  for (const Argument& parameter : body.args())
    square->addParamAttrs(parameter.getArgNo(),
                          AttrBuilder(body.getContext(), body.getAttributes().getParamAttrs(parameter.getArgNo())));

  Value* lane = emit_lane(builder);
  Value* column_end = arguments.pop_back_val();
  Value* row_end = arguments.pop_back_val();
  arguments[row_axis] = builder.CreateAdd(arguments[row_axis], builder.CreateUDiv(lane, builder.getInt64(columns)));
  arguments[axis] = builder.CreateAdd(arguments[axis], builder.CreateURem(lane, builder.getInt64(columns)));
  emit_if(builder,
          builder.CreateAnd(builder.CreateICmpSLT(arguments[row_axis], row_end),
                            builder.CreateICmpSLT(arguments[axis], column_end)),
          [&] { builder.CreateCall(&body, arguments); });
  builder.CreateRetVoid();
  inline_calls(*square);
  return square;
}

}  // namespace vcc::compiler
