#include "arithmetic.hpp"

int square(int value) { return value * value; }
