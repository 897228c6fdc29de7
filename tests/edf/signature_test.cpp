#include "edf/signature.hpp"

#include <vcc/vcc.hpp>

#include <cstdint>
#include <string>

#include "harness/checks.hpp"

namespace vcc {
namespace {

constexpr Axis<"N"> N;
constexpr Axis<"Col", 8> Col;

template <class R, class... Parameters>
std::string text_of() {
  return detail::signature_text<R, Parameters...>.data();
}

TEST_CASE("the text of a signature stays as existing artifacts hold it") {
  CHECK(text_of<void, float, View<const bf16, m<N, Col>>>() ==
        R"({"parameters":[{"kind":"scalar","element":"f32"},)"
        R"({"kind":"view","element":"bf16","writable":false,"axes":[["N",-1],["Col",8]]}],"result":{"kind":"void"}})");
}

TEST_CASE("the runtime and the headers agree on where each slot is") {
  using Pair = std::tuple<bool, View<double, m<N, Col>>>;
  using Triple = std::array<std::int16_t, 3>;
  using Tensor = HbmTensor<f16, m<N>>;
  const edf::Signature signature = edf::parse_signature(
      text_of<std::tuple<int, Tensor>, Context&, Triple, Pair, std::type_identity<int>, const Tensor&>());

  CHECK(signature.parameters.slots == detail::Wire<std::tuple<Context&, Triple, Pair, Tensor>>::slots);
  CHECK(signature.result.slots == detail::Wire<std::tuple<int, Tensor>>::slots);
  REQUIRE(signature.parameters.tensors.size() == 2);
  const edf::TensorUse& view = signature.parameters.tensors[0];
  CHECK(view.parameter == 2);
  CHECK(view.first_slot == 6);
  CHECK(view.extent_slot(1) == 8);
  CHECK(view.stride_slot(1) == 10);
  CHECK(view.origin_slot(1) == 12);
  CHECK(view.cell_size == 8);
  CHECK(view.writable);
  const edf::TensorUse& tensor = signature.parameters.tensors[1];
  CHECK(tensor.parameter == 4);
  CHECK(tensor.cell_size == 2);
  CHECK_FALSE(tensor.writable);
}

TEST_CASE("a signature prints as a user would write it") {
  const auto signature = edf::parse_signature(text_of<double, std::uint8_t, View<const float, m<N, Col>>>());
  CHECK(signature.declaration("f", {"", "x"}) == "double f(uint8_t, View<const float, m<N, Col>> x) with Col = 8");
}

TEST_CASE("any character may be in an axis's name") {
  const auto signature = edf::parse_signature(text_of<void, View<int, m<Axis<"a\"\\\nß">{}>>>());
  CHECK(signature.parameters.tensors.at(0).axes.at(0).name == "a\"\\\nß");
}

TEST_CASE("malformed text is a vcc::Error") {
  for (const char* text : {"", "{", "[]", R"({"parameters":[]})", R"({"parameters":[],"result":{"kind":"blob"}})",
                           R"({"parameters":[],"result":{"kind":"view","element":"x"}})"})
    CHECK(test::error_of([&] { edf::parse_signature(text); }) == test::Mentions{"signature"});
}

}  // namespace
}  // namespace vcc
