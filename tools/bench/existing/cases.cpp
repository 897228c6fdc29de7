#include "cases.hpp"

#include "../nests/cases.hpp"
#include "arguments.hpp"
#include "functions.hpp"
#include "polybench.hpp"

namespace bench {
namespace {

template <class P>
auto launch_argument(const Problem& problem, std::size_t position) {
  void* memory = problem.arguments()[position];
  if constexpr (std::is_pointer_v<P>) {
    using Cell = std::remove_all_extents_t<std::remove_pointer_t<P>>;
    return std::span(static_cast<Cell*>(memory), problem.bytes(position) / sizeof(Cell));
  } else {
    return existing::argument<P>(problem.sizes(), memory);
  }
}

template <auto Kernel>
Run bind(vcc::Context& context, const Problem& problem) {
  return [&]<class... Ps>(void (*)(Ps...)) {
    return [&]<std::size_t... Places>(std::index_sequence<Places...>) -> Run {
      return [&context, arguments = std::tuple(launch_argument<Ps>(problem, Places)...)] {
        context.launch<Kernel>(arguments);
      };
    }(std::index_sequence_for<Ps...>{});
  }(Kernel);
}

enum class Use { In, Out, Both };

// A struct is as many numbers as it has fields, each from `low` up to `high`.
template <class Number>
Operand numbers(Use use, std::function<Index(const Sizes&)> count, double low = 0, double high = 0) {
  const Filler filler = [=](const Sizes&, Index, std::uint32_t noise) { return low + (high - low) * noise / 0x1p24; };
  Operand operand = detail::Parameter<Number>::operand(use == Use::Out ? Filler() : filler, use != Use::In);
  operand.cells = std::move(count);
  operand.is_array = true;
  return operand;
}

auto each_has(Index fields) {
  return [=](const Sizes& sizes) { return fields * sizes.n; };
}

template <class Number>
Operand scalar(double value) {
  return detail::Parameter<Number>::operand([=](const Sizes&, Index, std::uint32_t) { return value; });
}

Operand size(int Sizes::* axis) {
  return detail::Parameter<int>::operand([=](const Sizes& sizes, Index, std::uint32_t) { return sizes.*axis; });
}

template <auto Kernel>
Existing plain(const std::string& name, Index scratch = 0) {
  Case row = std::ranges::find(all_nests(), name, [](const Nest& nest) { return nest.row.name; })->row;
  if (scratch != 0) row.call.operands.push_back(numbers<double>(Use::In, [=](const Sizes&) { return scratch; }));
  return {row, bind<Kernel>};
}

template <auto Kernel>
Existing function(const char* name, Sizes sizes, std::vector<Operand> operands, double wrong_share = 0) {
  return {{name, sizes, sizes, {std::move(operands)}, wrong_share}, bind<Kernel>};
}

}  // namespace

std::vector<Existing> polybench_cases() {
  using namespace polybench;
  return {plain<gemm>("gemm"),
          plain<mm2>("mm2", Index{800} * 900),
          plain<syrk>("syrk"),
          plain<trmm>("trmm"),
          plain<doitgen>("doitgen", 160),
          plain<covariance>("covariance", 1200),
          plain<atax>("atax", 3800),
          plain<bicg>("bicg"),
          plain<mvt>("mvt"),
          plain<gemver>("gemver"),
          plain<jacobi_2d>("jacobi_2d"),
          plain<fdtd_2d>("fdtd_2d"),
          plain<heat_3d>("heat_3d"),
          plain<adi>("adi"),
          plain<lu>("lu"),
          plain<floyd_warshall>("floyd_warshall")};
}

std::vector<Existing> function_cases() {
  using namespace functions;
  using enum Use;
  using Byte = std::uint8_t;
  const Sizes image{.n = 1080 * 1920, .i = 1080, .j = 1920};
  const Operand pixels = numbers<Byte>(In, each_has(4), 0, 256);
  const Operand new_pixels = numbers<Byte>(Out, each_has(4));
  const auto of_k = [](Index fields, Index rows) {
    return [=](const Sizes& sizes) { return fields * (rows * sizes.n + sizes.k); };
  };
  return {
      function<advance>("advance", {.n = 1'000'000}, {numbers<float>(Both, each_has(8), 0.001, 2), scalar<float>(0.01)},
                        1e-4),
      function<attract>("attract", {.n = 4096},
                        {numbers<float>(In, each_has(8), 0, 2), numbers<float>(Out, each_has(3))}),
      function<nearest>("nearest", {.n = 200'000, .k = 64},
                        {numbers<float>(In, each_has(3), 0, 1), numbers<float>(In, of_k(3, 0), 0, 1),
                         numbers<int>(Out, each_has(1)), size(&Sizes::k)},
                        1e-4),
      function<tone_map>("tone_map", image, {pixels, new_pixels, scalar<float>(1.7)}, 1e-2),
      function<luminance_histogram>("luminance_histogram", image,
                                    {pixels, numbers<int>(Both, [](const Sizes&) { return 256; })}),
      function<sharpen>("sharpen", image, {pixels, new_pixels, size(&Sizes::i), size(&Sizes::j)}),
      function<price>("price", {.n = 1'000'000},
                      {numbers<float>(In, each_has(4), 0.5, 2), numbers<float>(Out, each_has(2)), scalar<float>(0.03)}),
      function<filter>("filter", {.n = 500'000, .k = 32},
                       {numbers<float>(In, of_k(2, 1), -1, 1), numbers<float>(In, of_k(2, 0), -1, 1),
                        numbers<float>(Out, each_has(2)), size(&Sizes::k)}),
  };
}

}  // namespace bench
