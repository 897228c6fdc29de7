#include <vcc/vcc.hpp>

#include <cstdio>

inline constexpr vcc::Axis<"N"> N;

[[device]] void square(vcc::View<int, vcc::m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](vcc::Index i) { x(i) *= x(i); });
}

int main() {
  vcc::Context ctx;
  auto x = vcc::HostTensor<int, vcc::m<N>>::from_vector({1, 2, 3, 4}, N(4)).to_hbm(ctx);
  vcc::launch<square>(x);
  for (const int value : x.to_host().get().to_vector()) std::printf("%d\n", value);
}
