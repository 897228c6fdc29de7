// One row of the benchmark: a kernel, its sizes, and what its arguments hold.
#pragma once

#include <vcc/vcc.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "peers/peer.hpp"

namespace bench {

using vcc::Index;
using Run = std::function<void()>;

// Gives one cell's first value. `noise` is a fresh random number for each cell.
using Filler = std::function<double(const Sizes& sizes, Index cell, std::uint32_t noise)>;

// A parameter of a kernel, or its result, with the type erased. A scalar is one cell.
struct Operand {
  std::function<Index(const Sizes&)> cells;
  std::size_t cell_size = 0;
  bool is_float = false;
  bool is_output = false;
  bool is_array = false;
  void (*store)(void* memory, Index cell, double value) = nullptr;
  Filler filler;  // empty for an output that the kernel only writes
};

struct Call {
  std::vector<Operand> operands;
  // Prepares a launch and get() on the given memory. Null for a probe of the machine, which only peers have.
  Run (*bind)(vcc::Context& context, const Sizes& sizes, void* const* arguments) = nullptr;
};

enum class Group { Speed, More, Simulation, Nests };

struct Case {
  std::string name;  // the kernel's; a label for the shape may follow a space
  Sizes sizes;
  Sizes odd_sizes;
  Call call;
  double wrong_share = 0;  // of the cells, for a kernel in which rounding changes the control flow

  std::string kernel() const { return name.substr(0, name.find(' ')); }
};

// The namespace of a group's kernels.
inline std::string package_of(Group group) {
  return std::array{"speed", "more", "simulation", "nests"}[static_cast<std::size_t>(group)];
}

// Those of Group::Nests are in nests/cases.hpp.
const std::vector<Case>& cases(Group group);

struct Probes {
  Case small_launch;
  Case read_memory;
  Case copy_memory;
  Case multiply_add;
};

const Probes& probes();

namespace detail {

template <class M>
auto extents_of(const Sizes& sizes) {
  auto extents = M::sizes;
  for (std::size_t axis = 0; axis < M::rank; ++axis) {
    const std::string_view name = M::names[axis];
    if (extents[axis] == vcc::dynamic)
      extents[axis] = name == "N" ? sizes.n : name == "I" ? sizes.i : name == "J" ? sizes.j : sizes.k;
  }
  return extents;
}

template <class T>
struct Parameter {
  static_assert(std::is_arithmetic_v<T>);

  static Operand operand(Filler filler, bool is_output = false) {
    return {.cells = [](const Sizes&) { return Index{1}; },
            .cell_size = sizeof(T),
            .is_float = std::is_floating_point_v<T>,
            .is_output = is_output,
            .store = [](void* memory, Index cell, double x) { static_cast<T*>(memory)[cell] = static_cast<T>(x); },
            .filler = std::move(filler)};
  }
  static T argument(vcc::Context&, const Sizes&, void* memory) { return *static_cast<T*>(memory); }
};

template <class T, class M>
struct Parameter<vcc::View<T, M>> {
  static Operand operand(Filler filler) {
    Operand array = Parameter<std::remove_const_t<T>>::operand(std::move(filler), !std::is_const_v<T>);
    array.is_array = true;
    array.cells = [](const Sizes& sizes) { return vcc::detail::count_cells<T, M>(extents_of<M>(sizes)); };
    return array;
  }

  // Every contender runs on the very same pages.
  static vcc::View<T, M> argument(vcc::Context& context, const Sizes& sizes, void* memory) {
    const auto extents = extents_of<M>(sizes);
    const std::span cells(static_cast<T*>(memory), static_cast<std::size_t>(vcc::detail::count_cells<T, M>(extents)));
    return [&]<class... Axes>(vcc::Mapping<Axes...>) {
      return context.share(vcc::HostTensor<T, M>::borrow(cells, Axes{}(extents[M::template position<Axes>])...));
    }(M{});
  }
};

template <class Function>
struct Prototype;

template <class Result, class... Parameters>
struct Prototype<Result (*)(Parameters...)> {
  static std::vector<Operand> operands(std::conditional_t<true, Filler, Parameters>... fillers) {
    std::vector<Operand> all{Parameter<Parameters>::operand(std::move(fillers))...};
    if constexpr (!std::is_void_v<Result>) all.push_back(Parameter<Result>::operand({}, true));
    return all;
  }

  static std::tuple<Parameters...> arguments_in(vcc::Context& context, const Sizes& sizes, void* const* memory) {
    return [&]<std::size_t... Places>(std::index_sequence<Places...>) {
      return std::tuple<Parameters...>(Parameter<Parameters>::argument(context, sizes, memory[Places])...);
    }(std::index_sequence_for<Parameters...>{});
  }

  template <auto Kernel>
  static Run bind(vcc::Context& context, const Sizes& sizes, void* const* memory) {
    const auto arguments = arguments_in(context, sizes, memory);
    if constexpr (std::is_void_v<Result>) {
      return [arguments] { vcc::launch<Kernel>(arguments).get(); };
    } else {
      auto* result = static_cast<Result*>(memory[sizeof...(Parameters)]);
      return [arguments, result] { *result = vcc::launch<Kernel>(arguments).get(); };
    }
  }
};

// A context, from which the kernel takes scratch tensors, is no operand.
template <class... Parameters>
struct Prototype<void (*)(vcc::Context&, Parameters...)> : Prototype<void (*)(Parameters...)> {
  template <auto Kernel>
  static Run bind(vcc::Context& context, const Sizes& sizes, void* const* memory) {
    return [&context, arguments = Prototype::arguments_in(context, sizes, memory)] {
      std::apply([&](const Parameters&... each) { vcc::launch<Kernel>(context, each...).get(); }, arguments);
    };
  }
};

}  // namespace detail

// Takes one Filler for each parameter but a context. The shapes come from the kernel's signature.
template <auto Kernel, class... Fillers>
Call call(Fillers... fillers) {
  using Prototype = detail::Prototype<decltype(Kernel)>;
  return {Prototype::operands(fillers...), Prototype::template bind<Kernel>};
}

template <class Signature, class... Fillers>
Call peers_only(Fillers... fillers) {
  return {detail::Prototype<Signature*>::operands(fillers...)};
}

}  // namespace bench
