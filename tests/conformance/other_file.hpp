// Declarations whose bodies are in another file than their callers.
#pragma once

#include "harness/tensors.hpp"

namespace other_file {

struct Line {
  int slope;
  int offset;
  int at(int x) const;
};

extern const int primes[4];

int triple(int x);
void triple_all(View<int, m<N>> values);

[[device]] int kernel(int x);

}  // namespace other_file
