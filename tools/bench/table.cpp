#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "support/text.hpp"

namespace bench {

std::string fixed(double value, int decimals) {
  return std::isnan(value) ? "-" : vcc::cat(std::fixed, std::setprecision(decimals), value);
}

void print_table(std::ostream& out, const std::string& title, const std::vector<Line>& lines, std::size_t numbers) {
  std::vector<std::size_t> widths(lines.front().size());
  for (const Line& line : lines)
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  out << '\n' << title << '\n';
  for (const Line& line : lines) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - line[i].size(), ' ');
      text += "  " + (i >= 1 && i <= numbers ? padding + line[i] : line[i] + padding);
    }
    out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace bench
