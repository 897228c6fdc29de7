// A small layer of a network, served at several batch sizes.
#include <vcc/vcc.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

using vcc::Index;
using vcc::m;
using vcc::View;

inline constexpr vcc::Axis<"Batch"> Batch;
inline constexpr vcc::Axis<"In"> In;
inline constexpr vcc::Axis<"Out"> Out;

namespace net {

[[device]] void dense(View<const float, m<Batch, In>> x, View<const float, m<In, Out>> weights, float bias,
                      View<float, m<Batch, Out>> y) {
  vcc::parallel_for(y.extent(Batch), y.extent(Out), [&](Index row, Index column) {
    float sum = bias;
    for (Index k = 0; k < x.extent(In); ++k) sum += x(row, k) * weights(k, column);
    y(row, column) = std::max(sum, 0.0F);
  });
}

}  // namespace net

template <class M, class... Sizes>
vcc::HbmTensor<float, M> filled(vcc::Context& ctx, float value, Sizes... sizes) {
  auto tensor = ctx.alloc<float, M>(sizes...);
  ctx.fill(tensor, value);
  return tensor;
}

int main(int count, char** words) try {
  std::vector<Index> batches{1, 7, 64};
  if (count > 1) batches = {std::max(std::strtol(words[1], nullptr, 10), 1L)};

  vcc::Context ctx;
  const auto weights = filled<m<In, Out>>(ctx, 0.5F, In(24), Out(10));
  for (const Index batch : batches) {
    auto y = ctx.alloc<float, m<Batch, Out>>(Batch(batch), Out(10));
    vcc::launch<net::dense>(filled<m<Batch, In>>(ctx, 2, Batch(batch), In(24)), weights, 1.0F, y);
    std::printf("batch %ld: %g\n", batch, y.to_host().get().to_vector().back());
  }
} catch (const vcc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
