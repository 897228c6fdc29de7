// Built twice, with hidden visibility, so that each library has its own record of the kernel.
#include "process_kernels.hpp"

int process::FUNCTION(vcc::View<int, Cells> values) { return vcc::launch<add_and_sum<int>>(values, 1).get(); }
