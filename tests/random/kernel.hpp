// Random kernels. Each is free of undefined behaviour and of races, and its floating-point values are all small whole
// numbers, so every way to compile it must give exactly the original body's result.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace random_kernels {

enum class Type { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64 };

inline const char* name_of(Type type) {
  return std::array{"bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"}[static_cast<int>(type)];
}
inline int size_of(Type type) { return std::array{1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8}[static_cast<int>(type)]; }
inline bool is_float(Type type) { return type == Type::F32 || type == Type::F64; }

// What the generator relies on to keep arithmetic exact and indices valid.
inline constexpr int largest_extent = 4096;  // of the axes I, J and K
inline constexpr int least_bins = 256;       // the axis B has at least this many
inline constexpr int channels = 3;           // the fixed size of the axis C
inline constexpr int largest_input = 30;     // of a scalar argument, or of a floating-point cell
inline constexpr int longest_range = 20;     // between two neighbouring starts

struct Tensor {
  enum class Role {
    Input,
    Permutation,
    Indices,      // of the axis `target`, which is not empty
    WildIndices,  // the same, but many are far outside that axis
    Starts,       // ascending by at most `longest_range`, and at most the size of `target`
    Links,        // each is -1, or less than half of its own first index, so a walk along them is short
    Output
  };

  std::string name;
  Type type;
  std::string axes;  // a letter each
  Role role;
  // Set for an input that lies, in some trials, in the memory of an earlier output of the same type and axes.
  std::optional<std::size_t> overlaps = std::nullopt;
  bool may_be_shifted = false;  // otherwise it then has that output's very cells
  char target = 0;
  int limit = 0;                 // if set, no cell starts with a larger magnitude
  bool has_extremes = false;     // many of its integers are the least or the greatest of their type
  bool may_be_infinite = false;  // in some trials, a few cells are infinities or NaNs
};

// An axis of one kernel's own. Its size follows from an earlier axis, so that a tensor can end at its last used cell.
struct DerivedAxis {
  char name = 0;
  char base = 0;  // if there is none, the size is `plus`, and is part of the axis's type
  int times = 1;
  int plus = 0;
  int over = 1;  // the size is (base * times + plus) / over, or else 0
  // If `most` is set, the axis has no base, and each trial chooses its size. Most trials keep to this range.
  int least = 0;
  int most = 0;

  bool is_fixed() const { return base == 0 && most == 0; }
  bool operator==(const DerivedAxis&) const = default;
};

// Its signature is `u64 kernel(i32 p, i64 q, f32 x, <tensors>...)`, in the namespace `generated::seed_<seed>`.
// If it allocates, a `vcc::Context&` comes last.
struct Kernel {
  std::uint64_t seed = 0;
  std::string source;
  std::vector<Tensor> tensors;
  int most_points =
      0;  // a limit on I * J * K, or on the product of the chosen sizes, that keeps the original body quick
  std::vector<DerivedAxis> derived_axes = {};
};

// From the first of these on, kernels are large loop nests. From the second on, they have only what fits the vectors of
// an NPU. From the third on, they are Csmith's.
inline constexpr std::uint64_t first_nest_seed = 500'000;
inline constexpr std::uint64_t first_narrow_seed = 1'000'000;
inline constexpr std::uint64_t first_csmith_seed = 2'000'000;

// Two in five of the seeds below those belong to a family: shapes that one transformation of the vectorizer looks for,
// and that the general grammar would seldom hit upon. The loop nests take turns among the families from `Products` on.
enum class Family {
  SmallValues,
  Records,
  Indices,
  Gathers,
  Walks,
  Appends,
  Updates,
  Products,
  NestedLoops,
  Pipelines,
  Columns,
  PlainLoops
};

inline constexpr std::array<std::string_view, 12> family_names{"small-values", "records",   "indices", "gathers",
                                                               "walks",        "appends",   "updates", "products",
                                                               "nested-loops", "pipelines", "columns", "plain-loops"};

inline bool is_nest(const Kernel& kernel) { return kernel.seed >= first_nest_seed && kernel.seed < first_narrow_seed; }

std::optional<Family> family_of(std::uint64_t seed);

Kernel generate(std::uint64_t seed);
Kernel generate_narrow(std::uint64_t seed);
Kernel generate_with_csmith(std::uint64_t seed);

// A file that needs only vcc's headers, and for Csmith's kernels, Csmith's.
std::string source_file(const std::vector<Kernel>& kernels);

// SplitMix64. The standard distributions differ between libraries, and a seed must mean one kernel everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }
  int between(int low, int high) { return low + static_cast<int>(bits() % static_cast<std::uint64_t>(high - low + 1)); }
  bool chance(int percent) { return between(0, 99) < percent; }

  template <class Range>
  auto pick(const Range& range) {
    return *(range.begin() + between(0, static_cast<int>(range.size()) - 1));
  }
  template <class T>
  T pick(std::initializer_list<T> list) {
    return pick<std::initializer_list<T>>(list);
  }

 private:
  std::uint64_t state_;
};

}  // namespace random_kernels
