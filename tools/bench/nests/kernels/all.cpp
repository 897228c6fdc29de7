// What `vcc build` is given.
#include "images.hpp"
#include "layers.hpp"
#include "matrix_vector.hpp"
#include "products.hpp"
#include "sweeps.hpp"
