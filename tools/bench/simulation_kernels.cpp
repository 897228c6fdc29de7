// Given to `vcc build` beside all_kernels.cpp, for the CPU's benchmark alone.
#include "simulation_kernels.hpp"
