// Kernels of 8- to 32-bit integers with no gathers. The other generator's almost never fit the vectors of an NPU.
#include "generator.hpp"

namespace random_kernels {
namespace {

class NarrowGenerator {
 public:
  explicit NarrowGenerator(std::uint64_t seed) : seed_(seed), random_(seed) {
    for (int count = random_.between(1, 3); count > 0; --count) palette_.push_back(Type{random_.between(1, 6)});
  }

  Kernel kernel() {
    // A variable of each type, so that there is always one to read.
    for (const Type type : palette_) declare(type, load());
    declare(palette_.front(), load());
    for (int count = random_.between(0, 4); count > 0; --count) statement(2);
    const std::string result = value(2);

    std::string region;
    if (random_.chance(25)) {
      region = fill(
          "  return vcc::reduce_sum(ni, [&](i64 i) { return u32($(nj, [&](i64 j) {\n$    return $($);\n  })); });\n",
          {random_.pick({"vcc::reduce_min", "vcc::reduce_max"}), body_, type(), result});
    } else {
      const std::string out = tensor(Tensor::Role::Output, "IJ");
      const std::string guard = random_.chance(5) ? fill("if ($) ", {condition(1)}) : "";
      region = fill("  vcc::parallel_for(ni, nj, [&](i64 i, i64 j) {\n$    $$(i, j) = $;\n  });\n  return 0;\n",
                    {body_, guard, out, result});
    }
    tensors_.push_back({"shape", Type::U8, "IJ", Tensor::Role::Input});
    std::string parameters = "i32 p, i64 q, f32 x";
    for (const Tensor& each : tensors_)
      parameters += fill(",\n    View<$$, m<$>> $", {each.role == Tensor::Role::Output ? "" : "const ", each.type,
                                                     each.axes == "IJ"   ? "I, J"
                                                     : each.axes == "KJ" ? "K, J"
                                                                         : "I, K",
                                                     each.name});
    return {seed_,
            fill("namespace generated::seed_$ {\n\n[[device]] u64 kernel($) {\n"
                 "  const i64 ni = shape.extent(I);\n  const i64 nj = shape.extent(J);\n$}\n\n}\n",
                 {std::to_string(seed_), parameters, region}),
            tensors_, 6000};
  }

 private:
  Type type() { return random_.pick(palette_); }

  std::string tensor(Tensor::Role role, const char* axes) {
    const std::string name = fill("t$", {static_cast<int>(tensors_.size())});
    tensors_.push_back({name, type(), axes, role});
    return name;
  }

  std::string load() {
    if (inputs_.size() < 3) inputs_.push_back(tensor(Tensor::Role::Input, "IJ"));
    return fill(random_.pick({"$(i, j)", "$(i, j)", "$(i, j)", "$(i, nj - 1 - j)", "$(i, j * 0)",
                              "$(std::max<i64>(i - 1, 0), j)", "$(i, std::min<i64>(j + 3, nj - 1))"}),
                {random_.pick(inputs_)});
  }

  // Its type is u32, in which nothing overflows.
  std::string value(int depth) {
    if (depth == 0 || random_.chance(15)) {
      const int kind = random_.between(0, 9);
      if (kind < 7 && !variables_.empty()) return fill("u32($)", {random_.pick(variables_)});
      return random_.pick({"u32(p)", "u32(i)", "u32(j)", "1u", "200u", "40000u", "0x80000001u"});
    }
    // In a pattern, T is a type, A and B are values, C is a condition, and N is a small number.
    const std::string_view pattern =
        random_.pick<std::string_view>({"(A + B)",
                                        "(A + B)",
                                        "(A - B)",
                                        "(A * B)",
                                        "(A * N)",
                                        "(A & B)",
                                        "(A | B)",
                                        "(A ^ B)",
                                        "~A",
                                        "(A << N)",
                                        "u32(T(A) >> N)",
                                        "(A << (B & 7))",
                                        "u32(T(A) >> (B & 7))",
                                        "u32(T(A))",
                                        "u32(T(A))",
                                        "u32(std::min(T(A), T(B)))",
                                        "u32(std::max(T(A), T(B)))",
                                        "u32(std::abs(i32(i16(A))))",
                                        "u32(T(A) / N)",
                                        "u32(T(A) % N)",
                                        "(C ? A : B)",
                                        "(C ? A : B)",
                                        "u32(C)",
                                        "u32(std::clamp<i32>(i32(T(A)) / 2 + i32(u8(B)), 0, 255))",
                                        "((u8(A) + u8(B) + 1u) >> 1)",
                                        "u32(std::popcount(A))",
                                        "u32(std::countl_zero(u16(A)))",
                                        "u32(std::countr_zero(A))",
                                        "std::rotl(A, i32(B & 63))",
                                        "u32(std::rotr(u16(A), N))",
                                        "__builtin_bswap32(A)"});
    const std::string name = name_of(type());
    std::string text;
    for (const char letter : pattern) {
      if (letter == 'A' || letter == 'B') {
        text += value(depth - 1);
      } else if (letter == 'C') {
        text += condition(depth - 1);
      } else {
        text += letter == 'T' ? name : letter == 'N' ? std::to_string(random_.between(1, 15)) : std::string(1, letter);
      }
    }
    return text;
  }

  std::string condition(int depth) {
    if (random_.chance(10)) return "(p > 1)";
    if (random_.chance(20)) return fill("($ $ $)", {condition(0), random_.pick({"&&", "||", "!="}), condition(0)});
    const Type compared = type();
    return fill("($($) $ $($))",
                {compared, value(depth), random_.pick({"<", "<=", ">", "==", "!="}), compared, value(0)});
  }

  void line(std::string_view pattern, Pieces pieces = {}) { body_ += "    " + fill(pattern, pieces) + '\n'; }

  void declare(Type type, const std::string& initial) {
    variables_.push_back(fill("v$", {static_cast<int>(variables_.size())}));
    line("$ $ = $;", {type, variables_.back(), initial});
  }

  void statement(int depth) {
    const int kind = depth == 0 ? 0 : random_.between(0, 9);
    const std::string counter = fill("k$", {depth});
    if (kind < 5) return line("$ = $;", {random_.pick(variables_), value(3)});
    if (kind == 9) {
      const std::string left = tensor(Tensor::Role::Input, "IK");
      return line("for (i64 k = 0; k < $.extent(K); ++k) $ += u32($(i, k)) * u32($(k, j));",
                  {left, random_.pick(variables_), left, tensor(Tensor::Role::Input, "KJ")});
    }
    if (kind < 7) {
      line("if ($) {", {condition(1)});
    } else {
      line("for (i32 $ = 0; $ < p; ++$) {", {counter, counter, counter});
      if (kind == 8) line("if ($) break;", {condition(1)});
    }
    statement(depth - 1);
    if (kind == 6) {
      line("} else {");
      statement(depth - 1);
    }
    line("}");
  }

  std::uint64_t seed_;
  Random random_;
  std::vector<Type> palette_;
  std::vector<Tensor> tensors_;
  std::vector<std::string> inputs_;
  std::vector<std::string> variables_;
  std::string body_;
};

}  // namespace

Kernel generate_narrow(std::uint64_t seed) { return NarrowGenerator(seed).kernel(); }

}  // namespace random_kernels
