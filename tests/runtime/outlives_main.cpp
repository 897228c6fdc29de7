// A program whose tensor, and the work on it, last longer than main and than their context.
#include <cstdio>

#include "process_kernels.hpp"

namespace {

struct Global {
  vcc::HbmTensor<int, process::Cells> values;
  ~Global() { std::printf("%d\n", vcc::launch<process::add_and_sum<int>>(values, 1).get() / (1 << 20)); }
} global;

vcc::Context context;

void fail_late(vcc::Context&) { vcc::require(false, "failed after main"); }

}  // namespace

int main() {
  global.values = process::zeros(context);
  for (int i = 0; i < 9; ++i) vcc::launch<process::add_and_sum<int>>(global.values, 1);
  static vcc::Context cpu{"cpu"};
  vcc::launch<fail_late>(cpu);
}
