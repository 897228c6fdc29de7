/* The sample device's compiler. */
#ifndef SAMPLE_COMPILE_H
#define SAMPLE_COMPILE_H

#include <vcc/driver.h>

VccStatus fail_with(VccMessage* why, const char* text);

/* From portable bitcode to an object file for this processor. */
VccStatus finalize(uint32_t index, const VccPortable* source, const VccSink* sink, VccMessage* why);

#endif
