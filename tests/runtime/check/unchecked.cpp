#include "runtime/check/faults.hpp"

[[device]] void touch(View<int, m<N>> x) { x(0) = 1; }

void touch_unchecked(View<int, m<N>> x) { launch<touch>(x).get(); }
