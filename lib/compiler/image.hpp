// From a kernel's portable bitcode to an image: the machine code of its variants, for one level.
#pragma once

#include "compiler/compilation.hpp"
#include "edf/artifact.hpp"

namespace vcc::compiler {

// For looking inside a compilation, and for forcing its schedules.
struct ImageOptions {
  std::string variant;  // if not empty, the image has no other
  Observer observer;    // sees that variant's passes, and those of Stage::Finish
  Chooser chooser;
};

// Throws vcc::Error for an unknown level.
edf::Image compile(const edf::Entry& entry, const std::string& level, const ImageOptions& options = {});

// Variants for the launches that meet `guards`, and no others, on this very processor.
edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Guard>& guards);

std::string disassemble(const edf::Image& image);

}  // namespace vcc::compiler
