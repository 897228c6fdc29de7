// How the types of existing code lie in slots: plain values, aggregates of parameters, spans and pointers.
#pragma once

#include <vcc/detail/wire.hpp>

#include <span>

namespace vcc::detail {

// An array cannot be returned by itself.
template <class T>
struct Boxed {
  T value;

  operator const T&() const { return value; }
};

template <class T>
struct Wire<T, Kind::Plain> {
  static constexpr std::size_t slots = (sizeof(T) + sizeof(Slot) - 1) / sizeof(Slot), tensors = 0;
  using Value = std::conditional_t<std::is_array_v<T>, Boxed<T>, T>;

  template <class Arg>
  static constexpr bool accepts = std::is_convertible_v<Arg, const T&>;

  static void send(Sender& sender, const T& value) { pack(value, std::exchange(sender.slot, sender.slot + slots)); }
  static Value receive(Receiver& receiver) { return decode(std::exchange(receiver.slot, receiver.slot + slots)); }
  static Value unpack(const Slot* slot, Context&) { return decode(slot); }

  static void pack(const T& value, Slot* slot) {
    slot[slots - 1].bits = 0;
    __builtin_memcpy(slot, static_cast<const void*>(__builtin_addressof(value)), sizeof(T));
  }

  // vcc's compiler knows an argument by the load of its whole slot.
  static Value decode(const Slot* slot) {
    const auto words = Wire<std::array<Index, slots>>::decode(slot);
    std::array<unsigned char, sizeof(T)> bytes;
    __builtin_memcpy(bytes.data(), words.data(), sizeof(T));
    return std::bit_cast<Value>(bytes);
  }
};

template <class T>
struct Wire<T, Kind::Aggregate> {
  using Items = Wire<TupleOf<T>>;
  static constexpr std::size_t slots = Items::slots, tensors = Items::tensors;

  template <class Arg>
  static constexpr bool accepts = std::is_same_v<std::remove_cvref_t<Arg>, T> && std::is_constructible_v<T, Arg>;

  static void send(Sender& sender, const T& value) {
    visit_fields(value, [&]<class... Types>(TypeList<Types...>, const auto&... fields) {
      (WireOf<Types>::send(sender, fields), ...);
    });
  }

  static T receive(Receiver& receiver) { return assemble(Items::receive(receiver)); }
  static T unpack(const Slot* slot, Context& context) { return assemble(Items::unpack(slot, context)); }

  static void pack(T& value, Slot* slot) {
    visit_fields(value, [&]<class... Types>(TypeList<Types...>, auto&... fields) {
      (WireOf<Types>::pack(fields, std::exchange(slot, slot + WireOf<Types>::slots)), ...);
    });
  }

  static T assemble(TupleOf<T>&& items) {
    return std::apply([](auto&... item) { return T{std::move(item)...}; }, items);
  }
};

// How many of Cell make a T: 1 for itself, more for an array of them, and otherwise 0.
template <class Cell, class T>
constexpr std::size_t cells_in() {
  if constexpr (std::is_same_v<std::remove_cv_t<T>, Cell>) {
    return 1;
  } else if constexpr (ArrayOf<std::remove_cv_t<T>>::count != 0) {
    return ArrayOf<std::remove_cv_t<T>>::count * cells_in<Cell, typename ArrayOf<std::remove_cv_t<T>>::Element>();
  } else {
    return 0;
  }
}

// It has the slots of a view with one axis. Host memory has no buffer.
template <class T>
struct Wire<T, Kind::Span> {
  using Pointee = typename SpanOf<T>::Pointee;
  using Cell = typename SpanOf<T>::Cell;
  static constexpr std::size_t slots = 4, tensors = 1;
  static constexpr Index row = cells_in<Cell, Pointee>();

  template <class U>
  static constexpr bool suits = cells_in<Cell, U>() != 0 && (std::is_const_v<Pointee> || !std::is_const_v<U>);

  template <class Arg>
  static constexpr bool accepts = [] {
    using Given = std::remove_reference_t<Arg>;
    if constexpr (has_cells<Arg>) {
      using Element = typename Given::Element;
      constexpr bool is_locked =
          (std::is_const_v<Given> && kind_of<Arg>() != Kind::View) || Given::Layout::form.repeats();
      return suits<std::conditional_t<is_locked, const Element, Element>>;
    } else if constexpr (requires(Given& container) { std::span(container); }) {
      return suits<typename decltype(std::span(std::declval<Given&>()))::element_type>;
    } else {
      return std::is_pointer_v<T> && std::is_null_pointer_v<Given>;
    }
  }();

  template <class Arg>
  static void send(Sender& sender, const Arg& argument) {
    if constexpr (has_cells<Arg>) {
      const auto& cells = Access::cells(argument);
      const Index count = count_contiguous(
          cells, kind_of<Arg>() != Kind::View,
          {"a span needs contiguous cells, but axis %s is spread over chips; pass part(chip)",
           "a span needs contiguous cells, but this view has gaps along axis %s; take a View",
           "a span needs contiguous cells, but the padding of this view of %s may not be its own; pass the tensor"});
      send(sender, cells.data, count, cells.owner.get());
    } else if constexpr (std::is_null_pointer_v<Arg>) {
      send(sender, static_cast<Cell*>(nullptr), 0, nullptr);
    } else {
      const std::span memory(argument);
      send(sender, memory.data(), static_cast<Index>(memory.size()), nullptr);
    }
  }

  template <class U>
  static void send(Sender& sender, const U* first, Index count, Buffer* buffer) {
    sender.slot++->address = const_cast<U*>(first);
    for (const Index number : {count * Index{cells_in<Cell, U>()}, Index{1}, Index{0}}) sender.slot++->bits = number;
    *sender.buffer++ = buffer;
  }

  static T unpack(const Slot* slot, Context&) {
    auto* const first = static_cast<Pointee*>(slot[0].address);
    if constexpr (std::is_pointer_v<T>) {
      return first;
    } else {
      return T(first, static_cast<std::size_t>(slot[1].bits / row));
    }
  }
};

}  // namespace vcc::detail
