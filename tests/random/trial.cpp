#include "trial.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <numeric>

#include "generator.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

using vcc::cat;
using vcc::Index;

constexpr int usual_extent = 200;
constexpr int farthest_shift = 40;  // in cells, of an input from the output that it overlaps

enum class Layout { Dense, PaddedRows, Strided };

// The first trial has an empty axis and the second is tiny. The last is large enough to be shared among threads.
std::map<char, Index> choose_common_sizes(const Kernel& kernel, int number, Random& random) {
  const bool is_large = number == trials_per_kernel - 1;
  std::map<char, Index> sizes;
  std::string axes;
  for (const char axis : {'I', 'J', 'K'}) {
    if (std::ranges::none_of(kernel.tensors, [&](const Tensor& each) { return each.axes.find(axis) + 1 != 0; }) &&
        std::ranges::count(kernel.derived_axes, axis, &DerivedAxis::base) == 0)
      continue;
    axes += axis;
    sizes[axis] = number == 1         ? random.between(1, 3)
                  : is_large          ? random.between(usual_extent, largest_extent)
                  : random.chance(30) ? random.pick({8, 16, 32, 64, 128}) + random.between(-1, 1)
                                      : random.between(1, usual_extent);
  }
  if (number == 0) sizes[random.pick(axes)] = 0;

  // The axes take turns to stay long.
  const char spared = axes[static_cast<std::size_t>(number) % axes.size()];
  const auto points = [&] {
    return std::accumulate(axes.begin(), axes.end(), Index{1}, [&](Index all, char axis) { return all * sizes[axis]; });
  };
  while (points() > kernel.most_points * (is_large ? 4 : 1)) {
    const char axis = random.pick(axes);
    if (axis != spared || sizes[axis] > usual_extent) sizes[axis] = (2 * sizes[axis] + 1) / 3;
  }
  sizes['B'] = least_bins + random.pick({0, 0, 41});
  sizes['C'] = channels;
  return sizes;
}

// The first trial has an empty axis, the second is tiny and the third is small. The others are large enough for a
// transformation of the nest to apply, and some of their axes are long enough to be cut into blocks.
std::map<char, Index> choose_nest_sizes(const Kernel& kernel, int number, Random& random) {
  std::map<char, Index> sizes;
  std::vector<DerivedAxis> varying;
  for (const DerivedAxis& axis : kernel.derived_axes) {
    if (axis.most == 0) continue;
    sizes[axis.name] = axis.most;
    if (axis.least == axis.most) continue;
    varying.push_back(axis);
    const int middle = (axis.least + axis.most) / 2;
    sizes[axis.name] = number == 1         ? random.between(1, 3)
                       : number < 3        ? random.between(1, std::min(axis.most, 40))
                       : random.chance(50) ? random.between(middle, axis.most)
                                           : random.between(axis.least, std::min(middle, 2 * axis.least));
    if (number >= 3 && axis.least >= 16 && random.chance(20)) sizes[axis.name] = (sizes[axis.name] + 15) / 16 * 16;
  }
  if (number == 0) sizes[random.pick(varying).name] = 0;

  const auto points = [&] {
    Index all = 1;
    for (const auto& [axis, size] : sizes) all *= size;
    return all;
  };
  while (points() > kernel.most_points && !varying.empty()) {
    const auto axis = varying.begin() + random.between(0, static_cast<int>(varying.size()) - 1);
    Index& size = sizes[axis->name];
    size = std::min<Index>(size, axis->least + random.between(0, axis->least / 8));
    varying.erase(axis);
  }
  return sizes;
}

std::map<char, Index> choose_sizes(const Kernel& kernel, int number, Random& random) {
  auto sizes =
      is_nest(kernel) ? choose_nest_sizes(kernel, number, random) : choose_common_sizes(kernel, number, random);
  for (const DerivedAxis& axis : kernel.derived_axes) {
    if (axis.most != 0) continue;
    const Index base = axis.base == 0 ? 0 : sizes.at(axis.base);
    sizes[axis.name] = std::max<Index>((base * axis.times + axis.plus) / axis.over, 0);
  }
  return sizes;
}

bool has_fixed_size(const Kernel& kernel, char name) {
  const auto is_fixed = [&](const DerivedAxis& axis) { return axis.name == name && axis.is_fixed(); };
  return name == 'C' || std::ranges::any_of(kernel.derived_axes, is_fixed);
}

// Fills a tensor of one or two axes whose cells lead to other cells. `size` is that of the axis they lead into.
void write_indices(const Tensor& tensor, const Window& window, Index size, Random& random) {
  const int last = static_cast<int>(size) - 1;
  const int wild_share = tensor.role == Tensor::Role::WildIndices ? random.pick({3, 50, 97}) : 0;
  const int repeated_share = random.pick({0, 0, 50, 97});
  const bool has_columns = window.extents.size() == 2;
  int index = 0;
  for (int row = 0; row < window.extents[0]; ++row) {
    for (Index column = 0; column < (has_columns ? window.extents[1] : 1); ++column) {
      if (tensor.role == Tensor::Role::Starts) {
        index = std::min(index + random.between(0, random.chance(10) ? longest_range : 5), last + 1);
      } else if (tensor.role == Tensor::Role::Links) {
        index = random.chance(10) ? -1 : std::max((row + 1) / 2 - random.between(1, 3), -1);
      } else if (!random.chance(repeated_share)) {
        index = random.chance(10) ? random.pick({0, last}) : random.between(0, last);
        if (size_of(tensor.type) == 1) index %= 256;
      }
      const Index written = random.chance(wild_share)
                                ? random.pick<Index>({-1, size, size + 1, 1 << 30, static_cast<Index>(random.bits())})
                                : index;
      const Index offset = row * window.strides[0] + column * window.strides.back();
      std::memcpy(static_cast<char*>(window.data) + offset * size_of(tensor.type), &written,
                  static_cast<std::size_t>(size_of(tensor.type)));
    }
  }
}

// `spread` is the share of integers that take any value. The rest are near zero, where guards matter.
void write_random_cell(char* cell, const Tensor& tensor, int spread, Random& random) {
  const Type type = tensor.type;
  const int limit = tensor.limit == 0 ? largest_input : tensor.limit;
  const auto write = [&](auto value) { std::memcpy(cell, &value, static_cast<std::size_t>(size_of(type))); };
  if (type == Type::Bool) return write(random.chance(50));
  if (type == Type::F32) return write(static_cast<float>(random.between(-limit, limit)));
  if (type == Type::F64) return write(static_cast<double>(random.between(-limit, limit)));
  if (tensor.limit != 0) return write(std::int64_t{random.between(is_signed(type) ? -limit : 0, limit)});
  if (tensor.has_extremes && random.chance(spread)) {
    const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(type) - 1);
    return write(random.pick({sign, sign - 1, ~std::uint64_t{0}, random.bits()}));
  }
  write(random.chance(spread) ? random.bits() : static_cast<std::uint64_t>(random.between(-2, 9)));
}

// Whether a sum with such terms is finite, infinite or NaN does not depend on its order.
template <class T>
void write_infinities(const Window& window, Random& random) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  for (int count = random.between(0, 3); count > 0; --count) {
    Index offset = 0;
    for (std::size_t axis = 0; axis < window.extents.size(); ++axis) {
      const int last = static_cast<int>(window.extents[axis]) - 1;
      offset += random.pick({0, last, random.between(0, last)}) * window.strides[axis];
    }
    static_cast<T*>(window.data)[offset] = random.pick({infinity, -infinity, std::numeric_limits<T>::quiet_NaN()});
  }
}

// The sign of a zero or of a NaN may depend on the order of a reduction, so it is left out.
std::string show_cell(const char* cell, Type type) {
  const auto read = [&](auto value) {
    std::memcpy(&value, cell, sizeof(value));
    return std::isnan(value) ? "nan" : std::to_string(value + 0);
  };
  switch (type) {
    case Type::F32: return read(float{});
    case Type::F64: return read(double{});
    case Type::I8: return read(std::int8_t{});
    case Type::I16: return read(std::int16_t{});
    case Type::U16: return read(std::uint16_t{});
    case Type::I32: return read(std::int32_t{});
    case Type::U32: return read(std::uint32_t{});
    case Type::I64: return read(std::int64_t{});
    case Type::U64: return read(std::uint64_t{});
    default: return read(std::uint8_t{});
  }
}

std::string coordinates(const Window& window, Index offset) {
  std::vector<std::string> parts;
  Index rest = offset;
  for (std::size_t axis = 0; axis < window.extents.size(); ++axis) {
    const Index index = rest / window.strides[axis];
    if (rest < 0 || index >= window.extents[axis]) break;
    parts.push_back(cat(index));
    rest %= window.strides[axis];
  }
  if (rest != 0 || parts.size() != window.extents.size()) return cat(", outside the view at offset ", offset, ',');
  return cat('(', vcc::join(parts, ", "), ')');
}

}  // namespace

Trial::Trial(const Kernel& kernel, int number, Floats floats) : kernel_(kernel) {
  Random random(~kernel.seed * trials_per_kernel + static_cast<std::uint64_t>(number));
  sizes_ = choose_sizes(kernel, number, random);
  arguments_.p = random.between(-3, 6);
  arguments_.q = random.between(-5, largest_input);
  arguments_.x = static_cast<float>(random.between(-largest_input, largest_input));
  const Layout layout = number % 4 == 3 ? Layout::PaddedRows : number == 5 ? Layout::Strided : Layout::Dense;

  for (const auto& [axis, size] : sizes_)
    if (is_nest(kernel) || (axis >= 'I' && axis <= 'K')) description_ += cat(axis, " = ", size, ", ");
  description_ += cat("p = ", arguments_.p, ", q = ", arguments_.q, ", x = ", arguments_.x, ", ",
                      std::array{"dense", "padded rows", "strided"}[static_cast<std::size_t>(layout)]);

  const bool overlaps = number % 3 == 2 || number == trials_per_kernel - 1;
  if (overlaps) description_ += ", overlapping";
  has_infinities_ = floats == Floats::Any && (number == 3 || number == 6) &&
                    std::ranges::any_of(kernel.tensors, &Tensor::may_be_infinite);
  if (has_infinities_) description_ += ", with infinities";

  for (const Tensor& tensor : kernel.tensors) {
    if (overlaps && tensor.overlaps) {
      add_overlapping(tensor, random);
      continue;
    }
    Window window;
    Index stride = layout == Layout::Strided ? random.between(1, 3) : 1;
    for (auto axis = tensor.axes.rbegin(); axis != tensor.axes.rend(); ++axis) {
      window.extents.insert(window.extents.begin(), sizes_.at(*axis));
      window.strides.insert(window.strides.begin(), stride);
      stride *= std::max<Index>(sizes_.at(*axis), 1);
      if (layout != Layout::Dense && !has_fixed_size(kernel, *axis)) stride += random.between(0, 5);
    }
    const bool has_margins = overlaps && std::ranges::any_of(kernel.tensors, [&](const Tensor& other) {
                               return other.may_be_shifted && other.overlaps == memories_.size();
                             });
    add_tensor(tensor, std::move(window), has_margins, random);
  }
}

void Trial::add_overlapping(const Tensor& tensor, Random& random) {
  Window window = arguments_.tensors[*tensor.overlaps];
  window.is_written = false;
  const int shift = tensor.may_be_shifted ? random.pick({-farthest_shift, -9, -2, -1, 0, 1, 3, 16}) : 0;
  window.data = static_cast<char*>(window.data) + shift * size_of(tensor.type);
  memories_.emplace_back();
  arguments_.tensors.push_back(std::move(window));
}

void Trial::add_tensor(const Tensor& tensor, Window window, bool has_margins, Random& random) {
  const auto cell_size = static_cast<std::size_t>(size_of(tensor.type));
  Index span = 1;
  for (std::size_t axis = 0; axis < window.extents.size(); ++axis)
    span += (window.extents[axis] - 1) * window.strides[axis];
  const std::size_t margin = has_margins ? farthest_shift * cell_size : 0;
  const std::size_t bytes =
      2 * margin + (std::ranges::min(window.extents) == 0 ? 0 : static_cast<std::size_t>(span) * cell_size);

  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t usable = (bytes + page - 1) / page * page;
  void* mapped = mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw vcc::Error("out of memory");
  char* start = static_cast<char*>(mapped) + page;
  Memory& memory = memories_.emplace_back();
  memory.pages.reset(start, [=](char*) { munmap(mapped, usable + 2 * page); });
  mprotect(start, usable, PROT_READ | PROT_WRITE);

  const int spread = random.pick({0, 30, 70, 100});
  // Where nearly all cells are alike, one lane alone takes a branch, or stays in a loop.
  const bool is_sparse = random.chance(20);
  for (std::size_t offset = 0; offset < usable; offset += cell_size) {
    write_random_cell(start + offset, tensor, spread, random);
    if (is_sparse && offset != 0 && random.chance(97)) std::memcpy(start + offset, start, cell_size);
  }
  window.data = margin + (random.chance(65) ? start + usable - bytes : start);
  window.pages = {reinterpret_cast<std::uint8_t*>(start), usable};
  window.is_written = tensor.role == Tensor::Role::Output;
  if (tensor.role == Tensor::Role::Permutation) {
    const auto cell = [&](int index) -> int& { return static_cast<int*>(window.data)[index * window.strides[0]]; };
    for (int index = 0; index < window.extents[0]; ++index) {
      cell(index) = index;
      std::swap(cell(index), cell(random.between(0, index)));
    }
  }
  if (has_infinities_ && tensor.may_be_infinite && bytes != 2 * margin)
    (tensor.type == Type::F32 ? write_infinities<float> : write_infinities<double>)(window, random);
  if (tensor.target != 0) write_indices(tensor, window, sizes_.at(tensor.target), random);
  if (tensor.role == Tensor::Role::Output) {
    memory.initial.assign(start, usable);
  } else {
    mprotect(start, usable, PROT_READ);
  }
  arguments_.tensors.push_back(std::move(window));
}

std::uint64_t Trial::run(Entry* entry, vcc::Context& context) {
  for (const Memory& memory : memories_) std::ranges::copy(memory.initial, memory.pages.get());
  return launch(*entry, context, arguments_);
}

void Trial::run_original(Entry* entry, vcc::Context& context) {
  expected_result_ = run(entry, context);
  for (Memory& memory : memories_) memory.expected.assign(memory.pages.get(), memory.initial.size());
}

std::optional<std::string> Trial::run_and_compare(Entry* entry, vcc::Context& context) {
  const std::uint64_t result = run(entry, context);
  for (std::size_t position = 0; position < memories_.size(); ++position) {
    const Memory& memory = memories_[position];
    const Tensor& tensor = kernel_.tensors[position];
    const Window& window = arguments_.tensors[position];
    if (memory.expected == std::string_view(memory.pages.get(), memory.expected.size())) continue;
    const auto cell_size = static_cast<std::size_t>(size_of(tensor.type));
    for (std::size_t offset = 0; offset < memory.expected.size(); offset += cell_size) {
      const char* cell = memory.pages.get() + offset;
      if (std::memcmp(cell, &memory.expected[offset], cell_size) == 0) continue;
      const std::string got = show_cell(cell, tensor.type), wanted = show_cell(&memory.expected[offset], tensor.type);
      const Index distance = (cell - static_cast<const char*>(window.data)) / size_of(tensor.type);
      if (got != wanted) return cat(tensor.name, coordinates(window, distance), " is ", got, ", not ", wanted);
    }
  }
  if (result != expected_result_) return cat("the result is ", result, ", not ", expected_result_);
  return std::nullopt;
}

}  // namespace random_kernels
