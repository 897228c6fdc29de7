#include <vcc/vcc.hpp>

#include <cstdio>

#include "arithmetic.hpp"

inline constexpr vcc::Axis<"N"> N;

// vcc finds the body of square in the library, and inlines it into the vector loop.
[[device]] void square_all(vcc::View<int, vcc::m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](vcc::Index i) { values(i) = square(values(i)); });
}

int main() {
  vcc::Context ctx;
  auto values = vcc::HostTensor<int, vcc::m<N>>::from_vector({1, 2, 3, 4}, N(4)).to_hbm(ctx);
  vcc::launch<square_all>(values);
  const auto squares = values.to_host().get().to_vector();
  std::printf("%d %d %d %d\n", squares[0], squares[1], squares[2], squares[3]);
}
