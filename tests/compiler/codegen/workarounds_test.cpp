// The faults of docs/llvm-faults.md whose code no test machine is sure to run. The others are in the conformance suite.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/NoFolder.h>

#include <cmath>
#include <limits>

#include "compiler/codegen/workarounds/hexagon.hpp"
#include "harness/checks.hpp"
#include "harness/program.hpp"

namespace vcc::test {
namespace {

std::string code_of(const std::string& target, const std::string& source) {
  const Project project;
  write_program(project, source);
  project.must("vcc build . --target " + target);
  return project.must("vcc inspect vcc-out --asm").out;
}

TEST_CASE("a choice against zero becomes no minimum on AArch64 or NVPTX (210077)") {
  const std::string code = code_of("native:aarch64,cuda", R"(
[[device]] void clip(View<float, m<N>> x) { parallel_for(x.extent(N), [&](Index i) { x(i) = x(i) < 0 ? x(i) : 0.0F; }); })");
  CHECK(code == Mentions{"fcmlt", "setp.lt.f32"});
  // Tasks are counted in doubles.
  CHECK(occurrences(code, "fmin") == occurrences(code, "fminnm\td"));
  CHECK(code != Mentions{"min.f32"});
}

TEST_CASE("under AVX-512, bytes are never accessed under a mask of 8 lanes") {
  CHECK(code_of("native:x86-64-v4", R"(
[[device]] void mark(View<const double, m<N>> x, View<std::uint8_t, m<N>> y) {
  parallel_for(x.extent(N), [&](Index i) { if (x(i) * x(i) + x(i) > 2) y(i) = 1; });
})") == Mentions{"x 16 lanes"});
}

TEST_CASE("Hexagon's packets never hold a store and then a load that may be of its cell") {
  const std::string code = code_of("hexagon", R"(
[[device]] int relay(View<int, m<N>> x, View<int, m<K>> y, int value) {
  x(0) = value;
  return y(0);
})");
  CHECK(code == Mentions{"memw"});
  CHECK(occurrences(code, "mem_noshuf") == 0);
}

// The rewrite of a comparison of constants folds to its value.
bool rewritten_comparison(llvm::CmpInst::Predicate predicate, float left, float right) {
  llvm::LLVMContext context;
  llvm::Module module("test", context);
  llvm::IRBuilder<llvm::NoFolder> builder(context);
  llvm::Type* floats = llvm::FixedVectorType::get(builder.getFloatTy(), 32);
  auto* function = llvm::Function::Create(llvm::FunctionType::get(llvm::CmpInst::makeCmpResultType(floats), false),
                                          llvm::GlobalValue::ExternalLinkage, "compare", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  const llvm::ReturnInst* result = builder.CreateRet(
      builder.CreateFCmp(predicate, llvm::ConstantFP::get(floats, left), llvm::ConstantFP::get(floats, right)));
  compiler::hexagon::avoid_generator_faults(*function);
  const auto* value = llvm::dyn_cast<llvm::Constant>(result->getReturnValue());
  REQUIRE(value != nullptr);
  return value->isAllOnesValue();
}

TEST_CASE("HVX's comparisons of floats are made of integers, and are IEEE's (220983, 211570)") {
  using Limits = std::numeric_limits<float>;
  const std::array numbers{-Limits::infinity(),
                           -1.5F,
                           -Limits::denorm_min(),
                           -0.0F,
                           0.0F,
                           1.5F,
                           2.0F,
                           Limits::infinity(),
                           Limits::quiet_NaN(),
                           -Limits::quiet_NaN()};
  for (const llvm::CmpInst::Predicate predicate : llvm::FCmpInst::predicates())
    for (const float left : numbers)
      for (const float right : numbers)
        CHECK(rewritten_comparison(predicate, left, right) ==
              llvm::FCmpInst::compare(llvm::APFloat(left), llvm::APFloat(right), predicate));
}

}  // namespace
}  // namespace vcc::test
