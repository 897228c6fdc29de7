// What vcc's compiler rewrites OpenMP directives into (lib/frontend/openmp.hpp). No host compiler reads this.
// It comes before a file's first line, whose macros may configure the standard library, so it uses none of that.
#pragma once

#if defined(__VCC__) && __cplusplus >= 202002L

#include <vcc/detail/device.hpp>

namespace vcc::detail {

extern "C" {
void* vcc_allocate(KernelHost* host, Index bytes);
void vcc_release(KernelHost* host, void* address) noexcept;

// lib/compiler/portable/directives.hpp replaces this.
void vcc_directive_unknown(const char* what, bool orders_outer_loops) noexcept;
}

namespace omp {

constexpr void unknown(const char* what, bool orders_outer_loops) {
  if (!__builtin_is_constant_evaluated()) vcc_directive_unknown(what, orders_outer_loops);
}

// Stands for omp_get_thread_num(). A program that asks may keep memory for each thread.
inline int thread_number() {
  unknown("'omp_get_thread_num'", true);
  return 0;
}

// The values of a loop's variable.

enum class Test { Less, LessEqual, Greater, GreaterEqual, NotEqual };

template <class T>
struct Steps {
  T& variable;
  T first;
  Index step;
  Index count;

  T at(Index position) const {
    if constexpr (__is_integral(T)) {
      return static_cast<T>(static_cast<Index>(first) + position * step);
    } else {
      return first + position * step;
    }
  }
};

// It is 0 or less unless `to` is the greater.
template <class From, class To>
Index distance(const From& from, const To& to, Index extra) {
  if constexpr (__is_integral(From) || __is_integral(To)) {
    using Common = decltype(from + to);
    static_assert(__is_integral(Common));
    const auto low = static_cast<Common>(from);
    const auto high = static_cast<Common>(to);
    if constexpr (__is_unsigned(Common) && sizeof(Common) == sizeof(Index))
      return low <= high ? static_cast<Index>(high - low) + extra : 0;
    return static_cast<Index>(high) - static_cast<Index>(low) + extra;
  } else {
    static_assert(!__is_floating_point(From));
    return to - from + extra;
  }
}

template <Test Goes, class T, class Bound>
Steps<T> steps(T& variable, Bound bound, Index step) {
  const bool rises = Goes == Test::NotEqual ? step > 0 : Goes == Test::Less || Goes == Test::LessEqual;
  const Index extra = Goes == Test::LessEqual || Goes == Test::GreaterEqual ? 1 : 0;
  const Index room = rises ? distance(variable, bound, extra) : distance(bound, variable, extra);
  const Index stride = rises ? step : -step;
  return {variable, variable, step, stride == 1 || room <= 0 ? room : (room - 1) / stride + 1};
}

auto begin_of(auto& range) {
  if constexpr (__is_array(__remove_cvref(decltype(range)))) {
    return range + 0;
  } else {
    return range.begin();
  }
}

auto end_of(auto& range) {
  if constexpr (__is_array(__remove_cvref(decltype(range)))) {
    return range + sizeof range / sizeof *range;
  } else {
    return range.end();
  }
}

// Private variables.

template <class T>
struct Own {
  __remove_cvref(T) value;
};

template <class T>
Own<T> copy_of(const T& original) {
  if constexpr (__is_array(T)) {
    return __builtin_bit_cast(Own<T>, original);
  } else {
    return {original};
  }
}

// Reductions.

enum class Op { Add, Subtract, Multiply, And, Or, Xor, Both, Either, Minimum, Maximum };

template <class T>
concept Reducible = __is_arithmetic(T) || requires(T number) { number.real(), number.imag(); };

// Where a value may be folded in twice, the original serves.
template <Op Kind, class T>
void set_identity(T& value, const T& original) {
  if constexpr (__is_array(T)) {
    for (Index i = 0; i < Index{sizeof value / sizeof *value}; ++i) set_identity<Kind>(value[i], original[i]);
  } else if constexpr (Kind == Op::Add || Kind == Op::Xor || Kind == Op::Multiply) {
    value = T(Kind == Op::Multiply ? 1 : 0);
  } else {
    value = original;
  }
}

template <Op Kind, class T, class U>
void fold_into(T& total, const U& value) {
  if constexpr (__is_array(T)) {
    for (Index i = 0; i < Index{sizeof total / sizeof *total}; ++i) fold_into<Kind>(total[i], value[i]);
  } else {
    if constexpr (Kind == Op::Add) total += value;
    if constexpr (Kind == Op::Subtract) total -= value;
    if constexpr (Kind == Op::Multiply) total *= value;
    if constexpr (Kind == Op::And) total &= value;
    if constexpr (Kind == Op::Or) total |= value;
    if constexpr (Kind == Op::Xor) total ^= value;
    if constexpr (Kind == Op::Both) total = total && value;
    if constexpr (Kind == Op::Either) total = total || value;
    if constexpr (Kind == Op::Minimum) total = value < total ? value : total;
    if constexpr (Kind == Op::Maximum) total = value > total ? value : total;
  }
}

struct Nothing {};

// The last of a directive's reductions is followed by this. Each has these members, and passes the calls on.
struct End {
  using Total = Nothing;
  static constexpr int variables = 0;
  static constexpr bool is_sum = true;

  Index section_bytes() const { return 0; }
  void open(Total&, Index) {}
  static void merge(Total&, const Total&) {}
  void close(const Total&, Index) {}
};

// A variable, of which the region's total has a copy.
template <Op Kind, class T, class Rest>
struct Variable {
  static constexpr bool is_known = Reducible<__remove_all_extents(T)>;
  static constexpr int variables = Rest::variables + 1;
  static constexpr bool is_sum = Kind == Op::Add && __is_arithmetic(T) && Rest::variables == 0;

  struct Known {
    T own;
    [[no_unique_address]] Rest::Total rest;
  };
  struct Unknown {
    Rest::Total rest;
  };
  static auto total_type() {
    if constexpr (is_known) {
      return static_cast<Known*>(nullptr);
    } else {
      return static_cast<Unknown*>(nullptr);
    }
  }
  using Total = __remove_pointer(decltype(total_type()));

  T& original;
  Rest rest;

  Index section_bytes() const { return rest.section_bytes(); }

  void open(Total& total, Index chunks) {
    if constexpr (is_known) set_identity<Kind>(total.own, original);
    rest.open(total.rest, chunks);
  }

  template <int Place>
  decltype(auto) part(Total& partial, Index chunk) {
    if constexpr (Place != 0) {
      return rest.template part<Place - 1>(partial.rest, chunk);
    } else if constexpr (is_known) {
      return (partial.own);
    } else {
      unknown("a reduction of a class", true);
      return original;
    }
  }

  static void merge(Total& partial, const Total& other) {
    if constexpr (is_known) fold_into<Kind>(partial.own, other.own);
    Rest::merge(partial.rest, other.rest);
  }

  void close(const Total& total, Index chunks) {
    if constexpr (is_known) fold_into<Kind>(original, total.own);
    rest.close(total.rest, chunks);
  }
};

// An array section, of which each chunk of the loop has a copy in a scratch tensor. Inside another parallel loop
// nothing can be allocated, so there is one chunk, which works on the original. `Size` is that of an array, or 0 for a
// pointer.
template <Op Kind, class T, class Rest, Index Size = 0>
struct Section {
  static_assert(Reducible<__remove_all_extents(T)>);
  using Total = Rest::Total;
  static constexpr int variables = Rest::variables;
  static constexpr bool is_sum = Rest::is_sum;

  T* original;
  Index first;
  Index length;
  Rest rest;
  T* copies = nullptr;

  Index section_bytes() const { return length * Index{sizeof(T)} + rest.section_bytes(); }

  void open(Total& total, Index chunks) {
    if (!vcc_is_in_region())
      copies = static_cast<T*>(vcc_allocate(vcc_kernel_host(), chunks * length * Index{sizeof(T)}));
    is_copied = !vcc_is_in_region();
    rest.open(total, chunks);
  }

  template <int Place>
  decltype(auto) part(Total& partial, Index chunk) {
    if constexpr (Place != 0) {
      return rest.template part<Place - 1>(partial, chunk);
    } else if constexpr (Size == 0) {
      return cells_of(chunk);
    } else {
      return *reinterpret_cast<T(*)[Size]>(cells_of(chunk));
    }
  }

  T* cells_of(Index chunk) const {
    if (!is_copied) return original;
    T* const own = copies + chunk * length;
    for (Index i = 0; i < length; ++i) set_identity<Kind>(own[i], original[first + i]);
    return own - first;
  }

  static void merge(Total& partial, const Total& other) { Rest::merge(partial, other); }

  void close(const Total& total, Index chunks) {
    if (is_copied) {
      for (const Region region(1, length); region.more();) {
        const Index i = region.index(0);
        for (Index chunk = 0; chunk < chunks; ++chunk) fold_into<Kind>(original[first + i], copies[chunk * length + i]);
      }
      vcc_release(vcc_kernel_host(), copies);
    }
    rest.close(total, chunks);
  }

  bool is_copied = false;
};

template <Op Kind, class T, class Rest>
Variable<Kind, T, Rest> variable(T& original, Rest rest) {
  return {original, rest};
}

template <Op Kind, class Cells, class Rest>
auto section(Cells& original, Index first, Index length, Rest rest) {
  return Section<Kind, __remove_reference_t(decltype(*original)), Rest, __array_extent(Cells, 0)>{
      original, first, most(length, 0), rest};
}

// The region of one directive. With sections, each of its iterations is a chunk of the loop's.
template <bool InChunks, class T, class Reductions>
class Loop {
  using Total = Reductions::Total;

 public:
  Loop(const Steps<T>& steps, Reductions reductions, Total& total)
      : steps_(steps), reductions_(reductions), total_(total), chunks_(count_chunks()), region_(open()) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  ~Loop() {
    if constexpr (Reductions::variables != 0)
      while (region_.merging()) Reductions::merge(partial(), *static_cast<const Total*>(region_.other()));
    reductions_.close(total_, chunks_);
    steps_.variable = steps_.at(most(steps_.count, 0));
  }

  bool more() const { return region_.more(); }
  T at(Index position) const { return steps_.at(position); }
  Index position() const { return InChunks ? start_of(region_.index(0)) : region_.index(0); }
  Index end_of_chunk() const { return start_of(region_.index(0) + 1); }

  template <int Place>
  decltype(auto) part() {
    return reductions_.template part<Place>(partial(), region_.index(0));
  }

 private:
  // It follows from the sizes alone, so the bits do not depend on the threads.
  Index count_chunks() const {
    constexpr Index most_chunks = 64;
    constexpr Index least_iterations = 16;
    constexpr Index cheap_bytes = 1 << 20;
    if (!InChunks) return steps_.count;
    if (vcc_is_in_region()) return 1;
    const Index affordable = most(cheap_bytes, steps_.count) / most(reductions_.section_bytes(), 1);
    return most(least(least(affordable, most_chunks), steps_.count / least_iterations), 1);
  }

  Index start_of(Index chunk) const { return least(chunk * ((steps_.count - 1) / chunks_ + 1), steps_.count); }
  Total& partial() const { return Reductions::variables == 0 ? total_ : *static_cast<Total*>(region_.partial()); }

  Region open() {
    reductions_.open(total_, chunks_);
    if constexpr (Reductions::variables == 0) return Region(1, chunks_);
    return {Reductions::is_sum ? RegionKind::Sum : RegionKind::Custom, chunks_, &total_, sizeof(Total), alignof(Total)};
  }

  Steps<T> steps_;
  Reductions reductions_;
  Total& total_;
  Index chunks_;
  Region region_;
};

template <bool InChunks, class T, class Reductions>
Loop<InChunks, T, Reductions> loop(const Steps<T>& steps, Reductions reductions, typename Reductions::Total& total) {
  return {steps, reductions, total};
}

// `#pragma omp atomic`.

template <Op Kind, class T>
T fetch_and_update(T& cell, T value) {
  if constexpr (Kind == Op::Add) return __atomic_fetch_add(&cell, value, __ATOMIC_RELAXED);
  if constexpr (Kind == Op::Subtract) return __atomic_fetch_add(&cell, static_cast<T>(-value), __ATOMIC_RELAXED);
  if constexpr (Kind == Op::And) return __atomic_fetch_and(&cell, value, __ATOMIC_RELAXED);
  if constexpr (Kind == Op::Or) return __atomic_fetch_or(&cell, value, __ATOMIC_RELAXED);
  if constexpr (Kind == Op::Xor) return __atomic_fetch_xor(&cell, value, __ATOMIC_RELAXED);
}

template <Op Kind, bool GivesOld, class T, class U>
T atomic(T& cell, const U& value) {
  constexpr bool is_direct =
      __is_arithmetic(T) && !__is_same(T, bool) && (__is_floating_point(T) || !__is_floating_point(U));
  T old;
  if constexpr (is_direct) {
    if (vcc_is_in_region()) {
      old = fetch_and_update<Kind>(cell, static_cast<T>(value));
      if (!GivesOld) fold_into<Kind>(old, static_cast<T>(value));
      return old;
    }
  } else {
    unknown("an atomic update of this type", true);
  }
  old = cell;
  fold_into<Kind>(cell, value);
  return GivesOld ? old : cell;
}

}  // namespace omp
}  // namespace vcc::detail

#endif
