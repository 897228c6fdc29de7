// What the tests of <cmath> inside compiled kernels share.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "compiler/schedule/schedule.hpp"
#include "drivers/elf_file.hpp"
#include "edf/artifact.hpp"
#include "harness/tensors.hpp"
#include "math/accuracy.hpp"

namespace compiled_math {

using vcc::accuracy::Samples;

// Odd, so that the last vector is a partial one.
inline constexpr std::size_t sample_count = 20'001;

// A whole tensor has no strides, so its kernel needs fewer variants than a view's, and compiles sooner.
template <class T>
using Values = HbmTensor<T, m<N>>;

// One parallel loop for each of `formulas`, of which only number `which` runs.
template <class T, class... Formulas>
void apply_one(Index which, View<const T, m<N>> x, View<const T, m<N>> y, View<T, m<N>> results, Formulas... formulas) {
  const auto apply = [&](auto formula) {
    if (which-- == 0)
      vcc::parallel_for(x.extent(N), [&](Index i) { results(i) = static_cast<T>(formula(x(i), y(i))); });
  };
  (apply(formulas), ...);
}

template <auto Kernel, class T>
std::vector<T> results_of(Index which, const Samples<T>& arguments) {
  vcc::Context ctx;
  auto x = upload(ctx, arguments.x);
  auto y = upload(ctx, arguments.y);
  auto results = ctx.alloc<T, m<N>>(N(std::ssize(arguments.x)));
  launch<Kernel>(which, x, y, results);
  return cells(results);
}

// `artifact` is relative to the folder of this test's kernels.
inline void check_in_lanes_without_imports(const std::string& artifact) {
  const auto bytes = vcc::read_file(vcc::fs::path(VCC_KERNELS) / artifact);
  REQUIRE(bytes);
  for (const vcc::edf::Entry& entry : vcc::edf::decode(*bytes).entries) {
    for (const vcc::edf::Image& image : entry.images) {
      if (image.target != "native") continue;
      INFO(entry.identity.name, " for ", image.level);
      for (const auto& symbol : vcc::drivers::HostElfFile(image.code).symbols(SHT_DYNSYM)) {
        const bool imported = symbol.record.st_shndx == SHN_UNDEF && !symbol.name.empty();
        CHECK_MESSAGE((!imported || symbol.name.starts_with("mem")), std::string(symbol.name));
      }
      const auto& loops = image.variants.at(0).loops;
      CHECK(!loops.empty());
      for (std::size_t i = 0; i < loops.size(); ++i)
        CHECK_MESSAGE(vcc::compiler::parse_schedule(loops[i].schedule).form != vcc::compiler::Form::Serial, "loop ", i,
                      ": ", loops[i].reason);
    }
  }
}

}  // namespace compiled_math
