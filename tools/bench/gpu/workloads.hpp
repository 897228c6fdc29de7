// The benchmark's cases, at sizes for a large GPU.
#pragma once

#include <string>
#include <vector>

#include "../case.hpp"

namespace bench::gpu {

struct Workload {
  Group group;
  Case row;
};

const std::vector<Workload>& workloads();

// It reads and writes as many bytes as triad does, so that the cost of a launch weighs the same in both.
const Case& copy_probe();

// "250x1000x777"
std::string size_label(const Sizes& sizes);

}  // namespace bench::gpu
