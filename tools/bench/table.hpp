// Numbers in aligned columns.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace bench {

using Line = std::vector<std::string>;

// "-" for a NaN, which stands for a measurement that was not taken.
std::string fixed(double value, int decimals);

// The `numbers` columns after the first are aligned to the right.
void print_table(std::ostream& out, const std::string& title, const std::vector<Line>& lines, std::size_t numbers);

}  // namespace bench
