#include "tools/demo.hpp"

#include "support/text.hpp"

namespace vcc::test {
namespace {

constexpr const char* main_source = R"(#include <vcc/vcc.hpp>

#include <cstdio>

using vcc::m;
inline constexpr vcc::Axis<"N"> N;

int scaled(int value);

namespace demo {
namespace math {

[[device]] void scale(vcc::View<int, m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](vcc::Index i) { values(i) = scaled(values(i)); });
}

}  // namespace math

[[device]] int count(vcc::View<const int, m<N>> values) {
  return static_cast<int>(values.extent(N));
}

}  // namespace demo

int main(int words, char** word) try {
  vcc::Context ctx;
  auto values = vcc::HostTensor<int, m<N>>::from_vector({1, 2, 3}, N(3)).to_hbm(ctx);
  vcc::launch<demo::math::scale>(values);
  vcc::launch<demo::math::scale>(values);
  const auto cells = values.to_host().get().to_vector();
  std::printf("%d %d %d of %d\n", cells[0], cells[1], cells[2], vcc::launch<demo::count>(values).get());
  if (words > 1) std::printf("%s on %s\n", word[1], std::string(ctx.device()).c_str());
  return words > 1 ? 7 : 0;
} catch (const vcc::Error& error) {
  std::fprintf(stderr, "caught: %s\n", error.what());
  return 3;
}
)";

}  // namespace

void write_demo(const Project& project) {
  project.write("main.cpp", main_source);
  project.write("lib/helper.cpp", "#include \"factor.hpp\"\nint scaled(int value) { return factor * value; }\n");
  project.write("lib/factor.hpp", "constexpr int factor = 3;\n");
}

BuiltDemo::BuiltDemo() {
  static const Project original;
  if (!original.has("app")) {
    write_demo(original);
    original.must("vcc build");
    original.must(shell_quoted(VCC_HOST_COMPILER) +
                  " -std=c++20 main.cpp lib/helper.cpp -o app $(pkg-config --cflags --libs vcc)");
  }
  fs::copy(original.path(), path(), fs::copy_options::recursive);
}

}  // namespace vcc::test
