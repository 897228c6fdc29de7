// The benchmarks' tables.
#pragma once

#include <ostream>

#include "support/table.hpp"

namespace bench {

using Line = std::vector<std::string>;
using vcc::fixed;

inline void print_table(std::ostream& out, const std::string& title, const vcc::Table& lines, std::size_t numbers) {
  out << '\n' << title << '\n' << vcc::in_columns(lines, numbers, "  ");
}

}  // namespace bench
