#include "conformance/other_file.hpp"

// language_test.cpp has a function of this name too.
static int file_constant() { return 3; }

namespace other_file {

const int primes[4] = {2, 3, 5, 7};

int Line::at(int x) const { return slope * x + offset; }

int triple(int x) { return file_constant() * x; }

void triple_all(View<int, m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](Index i) { values(i) = triple(values(i)); });
}

[[device]] int kernel(int x) { return triple(x) + 1; }

}  // namespace other_file
