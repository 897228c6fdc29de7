#include "problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/host_memory.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

// Of a cell's own magnitude plus a typical cell's, so that a sum which cancels is not held to more than its terms.
constexpr double float_tolerance = 1e-4;
constexpr double double_tolerance = 1e-9;

double read_cell(const Operand& operand, const void* memory, std::size_t cell) {
  const auto read = [&]<class T>(T value) {
    std::memcpy(&value, static_cast<const char*>(memory) + cell * sizeof(T), sizeof(T));
    return static_cast<double>(value);
  };
  if (operand.is_float) return operand.cell_size == sizeof(float) ? read(float{}) : read(double{});
  switch (operand.cell_size) {
    case 1: return read(std::uint8_t{});
    case 2: return read(std::int16_t{});
    case 4: return read(std::int32_t{});
    default: return read(std::int64_t{});
  }
}

double typical_magnitude(const Operand& operand, const void* memory, std::size_t cells) {
  double sum = 0;
  for (std::size_t cell = 0; cell < cells; ++cell)
    if (const double value = read_cell(operand, memory, cell); std::isfinite(value)) sum += std::abs(value);
  return sum / static_cast<double>(cells);
}

}  // namespace

Problem::Problem(const Case& row, const Sizes& sizes) : row_(row), sizes_(sizes) {
  for (const Operand& operand : row.call.operands) {
    Array& array = arrays_.emplace_back(Array{&operand, static_cast<std::size_t>(operand.cells(sizes)), {}, {}, {}});
    array.memory.reset(vcc::allocate_host_memory(array.bytes()),
                       [bytes = array.bytes()](void* memory) { vcc::free_host_memory(memory, bytes); });
    arguments_.push_back(array.memory.get());
    fill(arrays_.size() - 1);
    if (operand.is_output && operand.filler) array.first_values.assign(array.content().begin(), array.content().end());
  }
}

void Problem::fill(std::size_t position) {
  const Array& array = arrays_[position];
  if (!array.operand->filler) {
    std::memset(array.memory.get(), 0xff, array.bytes());
    return;
  }
  std::uint64_t state = position;
  for (Index cell = 0; cell < static_cast<Index>(array.cells); ++cell) {
    state = state * 6364136223846793005 + 1442695040888963407;
    const auto noise = static_cast<std::uint32_t>(state >> 40);
    array.operand->store(array.memory.get(), cell, array.operand->filler(sizes_, cell, noise));
  }
}

void Problem::reset_outputs() {
  for (std::size_t position = 0; position < arrays_.size(); ++position)
    if (arrays_[position].operand->is_output && !arrays_[position].operand->filler) fill(position);
  restore_inputs();
}

void Problem::restore_inputs() {
  for (const Array& array : arrays_) std::ranges::copy(array.first_values, array.content().begin());
}

void Problem::keep_as_reference() {
  for (Array& array : arrays_)
    if (array.operand->is_output) array.reference.assign(array.content().begin(), array.content().end());
}

std::optional<std::string> Problem::difference() const {
  for (std::size_t position = 0; position < arrays_.size(); ++position) {
    const Array& array = arrays_[position];
    const Operand& operand = *array.operand;
    if (!operand.is_output || std::memcmp(array.memory.get(), array.reference.data(), array.bytes()) == 0) continue;
    const double typical = typical_magnitude(operand, array.reference.data(), array.cells);
    const double tolerance = operand.cell_size == sizeof(float) ? float_tolerance : double_tolerance;
    std::size_t wrong = 0;
    std::string first;
    for (std::size_t cell = 0; cell < array.cells; ++cell) {
      const double got = read_cell(operand, array.memory.get(), cell);
      const double wanted = read_cell(operand, array.reference.data(), cell);
      const double slack = operand.is_float ? tolerance * (std::abs(wanted) + typical) : 0;
      if (std::abs(got - wanted) <= slack || (std::isnan(got) && std::isnan(wanted))) continue;
      if (wrong++ == 0) first = vcc::cat("cell ", cell, " is ", got, ", not ", wanted);
    }
    if (static_cast<double>(wrong) > row_.wrong_share * static_cast<double>(array.cells))
      return vcc::cat(wrong, " of the ", array.cells, " cells of argument ", position + 1, " are wrong; ", first);
  }
  return std::nullopt;
}

}  // namespace bench
