// How each DeviceSend type lies in slots. Both compilers instantiate this, so they cannot disagree.
#pragma once

#include <vcc/context.hpp>
#include <vcc/detail/signature.hpp>
#include <vcc/device_send.hpp>

#include <bit>
#include <cstddef>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

namespace vcc::detail {

// Whether the argument is a future of what the parameter takes. No result of it can be out of range.
template <class P, class Arg>
inline constexpr bool is_future_of = false;
template <class P, class R>
inline constexpr bool is_future_of<P, Future<R>> =
    (kind_of<P>() == Kind::Scalar || kind_of<P>() == Kind::Array || kind_of<P>() == Kind::Plain) &&
    (std::is_same_v<P, R> || (Scalar<P> && Scalar<R> && !std::is_integral_v<P>) ||
     (std::is_integral_v<P> && std::is_integral_v<R> && requires(std::add_pointer_t<R> result) { P{*result}; }));

// Each Wire has:
//   slots, tensors   how many it takes
//   accepts<Arg>     whether the host may pass an Arg
//   send, receive    the host's side: an argument out, a result in
//   unpack, pack     the kernel's side: an argument in, a result out
template <class T, Kind = kind_of<T>()>
struct Wire;

template <class P>
using WireOf = Wire<std::remove_cvref_t<P>>;

// The host's side while a result is read.
struct Receiver {
  Task* task;
  const Slot* slot;
  std::size_t tensor = 0;
};

// The host's side of a launch while its arguments are written.
struct Sender {
  KernelRecord& kernel;
  Slot* slot;
  Buffer** buffer;
  ContextState* context = nullptr;
  int parameter = 0;
  const Slot* first_slot = slot;
  FutureArgument* future = nullptr;

  template <class P, class R>
  void send_later(const Future<R>& argument) {
    const auto convert = [](const Slot* results, Slot* to) {
      Receiver receiver{nullptr, results};
      WireOf<P>::pack(static_cast<std::remove_cvref_t<P>>(Wire<R>::receive(receiver)), to);
    };
    *future++ = {argument.task_, static_cast<std::size_t>(slot - first_slot), WireOf<P>::slots,
                 std::is_same_v<std::remove_cvref_t<P>, R> ? nullptr : +convert};
    for (std::size_t i = 0; i < WireOf<P>::slots; ++i) slot++->bits = 0;
  }
};

template <class T>
struct Wire<T, Kind::Scalar> {
  static constexpr std::size_t slots = 1, tensors = 0;

  template <class Arg, class Value = std::remove_cvref_t<Arg>>
  static constexpr bool accepts =
      std::is_integral_v<T> ? (std::is_integral_v<Value> || (std::is_enum_v<Value> && std::is_convertible_v<Value, T>))
                            : (std::is_arithmetic_v<Value> || is_half<Value>);

  template <class Arg>
  static void send(Sender& sender, Arg value) {
    if constexpr (std::is_integral_v<T>) {
      static_assert(sizeof(Arg) <= 8, "vcc: an integer argument has at most 64 bits");
      const bool negative = +value < decltype(+value){1} && +value != 0;
      const auto bits = static_cast<std::uint64_t>(+value);
      const bool in_range = negative ? static_cast<Index>(bits) >= Index{std::numeric_limits<T>::min()}
                                     : bits <= static_cast<std::uint64_t>(std::numeric_limits<T>::max());
      if (!in_range) reject_integer(sender.kernel, sender.parameter, negative, bits);
    }
    pack(static_cast<T>(value), sender.slot++);
  }

  static T receive(Receiver& receiver) { return decode(*receiver.slot++); }
  static T unpack(const Slot* slot, Context&) { return decode(*slot); }

  static void pack(T value, Slot* slot) {
    if constexpr (std::is_integral_v<T>) {
      slot->bits = static_cast<std::int64_t>(value);  // NOLINT(bugprone-signed-char-misuse): a number, not text
    } else {
      slot->bits = static_cast<std::int64_t>(std::bit_cast<Bits>(value));
    }
  }

  static T decode(const Slot& slot) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(slot.bits);
    } else {
      return std::bit_cast<T>(static_cast<Bits>(slot.bits));
    }
  }

  using Bits =
      std::conditional_t<sizeof(T) == 2, std::uint16_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, Index>>;
};

template <class T, std::size_t Size>
struct Wire<std::array<T, Size>, Kind::Array> {
  using Array = std::array<T, Size>;
  static constexpr std::size_t slots = Size, tensors = 0;

  template <class Arg>
  static constexpr bool accepts = std::is_same_v<std::remove_cvref_t<Arg>, Array>;

  static void send(Sender& sender, const Array& values) {
    pack(values, std::exchange(sender.slot, sender.slot + Size));
  }
  static Array receive(Receiver& receiver) { return decode(std::exchange(receiver.slot, receiver.slot + Size)); }
  static Array unpack(const Slot* slot, Context&) { return decode(slot); }

  static void pack(const Array& values, Slot* slot) {
    for (const T value : values) Wire<T>::pack(value, slot++);
  }

  static Array decode(const Slot* slot) {
    Array values{};
    // Without a loop, a short array reaches a parallel loop as values and not through memory.
    if constexpr (Size <= 32) {
      unrolled<Size>([&](auto i) { values[i] = Wire<T>::decode(slot[i]); });
    } else {
      for (T& value : values) value = Wire<T>::decode(*slot++);
    }
    return values;
  }
};

template <class T>
struct Wire<T, Kind::Type> {
  static constexpr std::size_t slots = 0, tensors = 0;

  template <class Arg>
  static constexpr bool accepts = std::is_same_v<std::remove_cvref_t<Arg>, T>;

  static void send(Sender&, T) {}
  static T receive(Receiver&) { return {}; }
  static T unpack(const Slot*, Context&) { return {}; }
  static void pack(T, Slot*) {}
};

template <>
struct Wire<void, Kind::Void> {
  static constexpr std::size_t slots = 0, tensors = 0;

  static void receive(Receiver&) {}
};

template <>
struct Wire<Context, Kind::Context> {
  static constexpr std::size_t slots = 2, tensors = 0;  // the chip, and how many there are

  template <class Arg>
  static constexpr bool accepts = std::is_same_v<Arg, Context&>;

  static void send(Sender& sender, Context& context) {
    ContextState* state = Access::state(context);
    if (sender.context != nullptr && sender.context != state) reject_two_contexts(sender.kernel);
    sender.context = state;
    sender.slot++->bits = 0;
    sender.slot++->bits = 1;
  }

  static Context& unpack(const Slot* slot, Context& context) {
    Access::place(context, slot[0].bits, slot[1].bits);
    return context;
  }
};

template <class T, class M>
void send_cells(Sender& sender, const Cells<T, M>& cells) {
  store_cells(cells, std::exchange(sender.slot, sender.slot + tensor_slots<M>));
  *sender.buffer++ = cells.owner.get();
}

template <class T, class M>
struct Wire<View<T, M>, Kind::View> {
  static constexpr std::size_t slots = tensor_slots<M>, tensors = 1;

  template <class Arg>
  static constexpr bool accepts =
      (kind_of<Arg>() == Kind::View || kind_of<Arg>() == Kind::Tensor) && std::is_convertible_v<Arg, View<T, M>>;

  template <class Arg>
  static void send(Sender& sender, const Arg& tensor) {
    send_cells(sender, Access::cells(tensor));
  }

  static View<T, M> unpack(const Slot* slot, Context&) { return Access::make<View<T, M>>(load_cells<T, M>(slot)); }
};

template <class T, class M, class Chip>
struct Wire<HbmTensor<T, M, Chip>, Kind::Tensor> {
  using Tensor = HbmTensor<T, M, Chip>;
  static constexpr std::size_t slots = tensor_slots<M>, tensors = 1;

  template <class Arg>
  static constexpr bool accepts = std::is_same_v<std::remove_cvref_t<Arg>, Tensor>;

  static void send(Sender& sender, const Tensor& tensor) { send_cells(sender, Access::cells(tensor)); }

  static Tensor receive(Receiver& receiver) {
    const Slot* slot = std::exchange(receiver.slot, receiver.slot + slots);
    const auto cells = load_cells<T, M>(slot, take_result_buffer(receiver.task, receiver.tensor++));
    using Over = typename Spreading<M, Chip>::Over;
    unrolled<Over::rank>([&](auto axis) {
      constexpr std::size_t place = find_axis(M::form, Over::names[axis]);
      if (place == M::rank || cells.origins[place] >= 0)
        fail(
            "the kernel returns a tensor that is spread along axis %s, so it needs an argument that is spread in that "
            "way",
            Over::names[axis]);
    });
    return Access::make<Tensor>(cells);
  }

  static Tensor unpack(const Slot* slot, Context&) { return Access::make<Tensor>(load_cells<T, M>(slot)); }

  static void pack(Tensor& tensor, Slot* slot) {
    store_cells(Access::cells(tensor), slot);
    Access::disown(tensor);
  }
};

// A tensor taken by value is moved in, and one taken by reference must be as writable as the kernel wants it.
template <class P, class Arg>
constexpr bool passes() {
  if constexpr (is_future_of<std::remove_cvref_t<P>, std::remove_cvref_t<Arg>>) {
    return true;
  } else if constexpr (!WireOf<P>::template accepts<Arg>) {
    return false;
  } else {
    return kind_of<P>() != Kind::Tensor || std::is_convertible_v<Arg, P>;
  }
}

template <class P, class Arg>
void send_argument(Sender& sender, Arg& argument) {
  if constexpr (is_future_of<std::remove_cvref_t<P>, std::remove_const_t<Arg>>) {
    sender.send_later<P>(argument);
  } else {
    WireOf<P>::send(sender, argument);
  }
}

// How many futures an argument holds.
template <class Arg>
inline constexpr std::size_t futures_in = 0;
template <class R>
inline constexpr std::size_t futures_in<Future<R>> = 1;
template <class... Items>
inline constexpr std::size_t futures_in<std::tuple<Items...>> =
    (std::size_t{0} + ... + futures_in<std::remove_cvref_t<Items>>);

template <class Tuple, std::size_t Place>
using ItemOf = decltype(std::get<Place>(std::declval<Tuple>()));

// Where each of several values starts, and after them their total.
template <class... Ps>
inline constexpr std::array<std::size_t, sizeof...(Ps) + 1> first_slots = [] {
  std::array<std::size_t, sizeof...(Ps) + 1> starts{0, WireOf<Ps>::slots...};
  for (std::size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
  return starts;
}();

template <class... Items>
struct Wire<std::tuple<Items...>, Kind::Tuple> {
  using Tuple = std::tuple<Items...>;
  using Places = std::index_sequence_for<Items...>;
  static constexpr std::size_t slots = first_slots<Items...>.back();
  static constexpr std::size_t tensors = (std::size_t{0} + ... + WireOf<Items>::tensors);

  template <std::size_t Place>
  static constexpr std::size_t start = first_slots<Items...>[Place];

  template <class Arg>
  static constexpr bool accepts = [] {
    if constexpr (kind_of<Arg>() == Kind::Tuple) {
      if constexpr (std::tuple_size_v<std::remove_cvref_t<Arg>> == sizeof...(Items)) {
        return []<std::size_t... Is>(std::index_sequence<Is...>) {
          return (passes<Items, ItemOf<Arg, Is>>() && ...);
        }(Places{});
      }
    }
    return false;
  }();

  template <class Arg>
  static void send(Sender& sender, const Arg& values) {
    std::apply([&](auto&... value) { (send_argument<Items>(sender, value), ...); }, values);
  }

  // Braces evaluate left to right.
  static Tuple receive([[maybe_unused]] Receiver& receiver) { return Tuple{WireOf<Items>::receive(receiver)...}; }

  static Tuple unpack([[maybe_unused]] const Slot* slot, [[maybe_unused]] Context& context) {
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return Tuple{WireOf<Items>::unpack(slot + start<Is>, context)...};
    }(Places{});
  }

  static void pack([[maybe_unused]] Tuple& values, [[maybe_unused]] Slot* slot) {
    [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      (WireOf<Items>::pack(std::get<Is>(values), slot + start<Is>), ...);
    }(Places{});
  }
};

}  // namespace vcc::detail
