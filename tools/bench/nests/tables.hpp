// What a run of the loop nests found, and its tables.
#pragma once

#include <ostream>
#include <vector>

#include "../report.hpp"
#include "thread_model.hpp"

namespace bench {

inline constexpr std::array nest_peer_columns{Column::OpenMp, Column::OpenBlas, Column::Halide, Column::OnnxRuntime};

struct NestResult {
  Row row;
  ThreadModel model;
};

// The times and ratios, the other spellings, and the model of many threads.
void print_nest_tables(std::ostream& out, const std::vector<NestResult>& results);

}  // namespace bench
