#include "compiler/analysis/addresses.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/instructions.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

std::optional<std::int64_t> stride_along(Analyses& analyses, Value* address, Argument& index) {
  ScalarEvolution& evolution = analyses.evolution;
  const SCEV* here = evolution.getSCEV(address);
  const bool is_opaque = SCEVExprContains(here, [&](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    return unknown != nullptr && unknown->getValue() != &index && depends_on(unknown->getValue(), &index);
  });
  if (is_opaque) return std::nullopt;
  ValueToSCEVMapTy next;
  next[&index] = evolution.getAddExpr(evolution.getSCEV(&index), evolution.getOne(index.getType()));
  const auto* step =
      dyn_cast<SCEVConstant>(evolution.getMinusSCEV(SCEVParameterRewriter::rewrite(here, evolution, next), here));
  return step != nullptr ? std::optional(step->getAPInt().getSExtValue()) : std::nullopt;
}

unsigned count_consecutive(Function& body) {
  Analyses analyses(body);
  return static_cast<unsigned>(count_if(instructions(body), [&](Instruction& access) {
    return isa<LoadInst, StoreInst>(access) &&
           stride_along(analyses, getLoadStorePointerOperand(&access), *body.getArg(region_axes - 1)) ==
               static_cast<std::int64_t>(access_size(access));
  }));
}

}  // namespace vcc::compiler
