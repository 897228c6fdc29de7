// What `vcc build` is given.
#include "kernels.hpp"
#include "more_kernels.hpp"
