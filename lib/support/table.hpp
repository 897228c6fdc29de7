// Text in aligned columns.
#pragma once

#include <string>
#include <vector>

namespace vcc {

using Table = std::vector<std::vector<std::string>>;

// The `numbers` columns after the first are aligned to the right. Each line starts with `indent`.
std::string in_columns(const Table& rows, std::size_t numbers = 0, const std::string& indent = "");

// "-" for a NaN, which stands for a measurement that was not taken.
std::string fixed(double value, int decimals);

}  // namespace vcc
