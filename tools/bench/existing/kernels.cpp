// What vcc builds. The second build, without directives, takes only the functions.
#include <vcc/vcc.hpp>

#include "functions.hpp"
#ifndef NO_DIRECTIVES
#include "polybench.hpp"
#endif
