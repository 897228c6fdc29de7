// Lets a stock compiler pass over [[device]] and [[vcc::device]] in silence.
#pragma once

// Neither compiler can be told to ignore one unscoped attribute, so the whole warning goes.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wunknown-attributes"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wattributes"
#endif
