// Compares what a kernel writes with what its original body writes, which the device `cpu` runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "harness/tensors.hpp"

// A kernel's output lies along N, and its inputs along these in turn, so each may have its own size.
inline constexpr vcc::Axis<"A"> A;
inline constexpr vcc::Axis<"B"> B;
inline constexpr vcc::Axis<"C"> C;

template <class T, auto Axis>
using Input = View<const T, m<Axis>>;

inline bool is_native() {
  const char* device = std::getenv("VCC_DEVICE");
  return device == nullptr || std::string_view(device) == "native";
}

// Less than a vector, whole vectors, and many vectors with an edge.
inline constexpr Index lane_counts[] = {1, 15, 64, 131, 4099};

// From 0 to `limit` - 1, with no pattern that a vector's width would follow.
inline int hashed(Index i, Index limit) {
  std::uint32_t bits = static_cast<std::uint32_t>(i + 1) * 2654435761U;
  bits = (bits ^ bits >> 15) * 2246822519U;
  return static_cast<int>((bits >> 8) % limit);
}

template <class T>
std::vector<T> hashed_cells(Index count, Index limit) {
  return tabulate<T>(count, [&](Index i) { return hashed(i, limit); });
}

// A tensor holds only numbers, so structs travel as their bytes.
using Bytes = View<std::uint8_t, m<N>>;
template <auto Axis>
using InputBytes = Input<std::uint8_t, Axis>;

template <class Record, class Byte, class M>
Record* records_in(View<Byte, M> bytes) {
  return reinterpret_cast<Record*>(&bytes(0));
}

template <class To, class From>
std::vector<To> with_same_bytes(const std::vector<From>& from) {
  std::vector<To> to(from.size() * sizeof(From) / sizeof(To));
  std::memcpy(static_cast<void*>(to.data()), from.data(), to.size() * sizeof(To));
  return to;
}

template <auto Axis, class T>
auto along(vcc::Context& ctx, const std::vector<T>& values) {
  using Cell = std::conditional_t<std::is_class_v<T>, std::uint8_t, T>;
  const std::vector<Cell> numbers = with_same_bytes<Cell>(values);
  return HostTensor<Cell, m<Axis>>::from_vector(numbers, Axis(std::ssize(numbers))).to_hbm(ctx);
}

template <auto Axis>
Index along(vcc::Context&, Index number) {
  return number;
}

// The kernel's first parameter is its output, which starts as `before`.
template <auto Kernel, class T, class... Inputs>
std::vector<T> output_on(vcc::Context& ctx, const std::vector<T>& before, const Inputs&... inputs) {
  auto output = along<N>(ctx, before);
  static constexpr std::tuple axes{A, B, C};
  [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    launch<Kernel>(output, along<std::get<Is>(axes)>(ctx, inputs)...);
  }(std::index_sequence_for<Inputs...>{});
  return with_same_bytes<T>(cells(output));
}

template <auto Kernel, class T, class... Inputs>
void check_as_original(const std::vector<T>& before, const Inputs&... inputs) {
  vcc::Context ctx;
  vcc::Context original("cpu");
  const std::vector<T> found = output_on<Kernel>(ctx, before, inputs...);
  const std::vector<T> expected = output_on<Kernel>(original, before, inputs...);
  const Index first_wrong_cell = std::ranges::mismatch(found, expected).in1 - found.begin();
  CHECK(first_wrong_cell == std::ssize(expected));
}
