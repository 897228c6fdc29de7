// simulation_kernels.hpp by hand in ISPC.
#include "simulation/fft.isph"
#include "simulation/forces.isph"
#include "simulation/noise.isph"
#include "simulation/occlusion.isph"
#include "simulation/ray_tree.isph"
#include "simulation/volume.isph"
