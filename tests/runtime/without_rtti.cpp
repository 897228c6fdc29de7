// Built with -fno-rtti. Its kernel is launched nowhere else, so the linker cannot take another file's name for it.
#include "process_kernels.hpp"

namespace process {

[[device]] int total(vcc::View<const int, Cells> values) {
  return vcc::reduce_sum(values.extent(Cell), [&](vcc::Index i) { return values(i); });
}

int sum_without_rtti(vcc::View<int, Cells> values) { return vcc::launch<total>(values).get(); }

}  // namespace process
