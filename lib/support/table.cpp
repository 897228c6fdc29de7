#include "support/table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "support/text.hpp"

namespace vcc {

std::string in_columns(const Table& rows, std::size_t numbers, const std::string& indent) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  std::string text;
  for (const auto& row : rows) {
    std::string line = indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (i >= 1 && i <= numbers ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string fixed(double value, int decimals) {
  return std::isnan(value) ? "-" : cat(std::fixed, std::setprecision(decimals), value);
}

}  // namespace vcc
