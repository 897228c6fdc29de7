// The ways to compute one problem on a device that may have memory of its own.
#pragma once

#include <string>
#include <vector>

#include "../problem.hpp"

namespace bench::gpu {

enum class Kind { OriginalBody, VccDefault, VccOther, HandWritten, Cublas, Copy };

struct Contender {
  Kind kind;
  std::string name;
  Run run;    // one launch, and the wait for it
  Run fetch;  // brings the outputs to the problem's memory
};

// "vcc (wide)"
std::string title_of(Kind kind, const std::string& name);

// The variants for contiguous arguments that do not overlap, the default first.
std::vector<Contender> vcc_contenders(const Problem& problem, Group group, const std::string& device,
                                      const std::string& folder);

Contender original_body(const Problem& problem);

}  // namespace bench::gpu
