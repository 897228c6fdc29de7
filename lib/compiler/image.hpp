// From a kernel's portable bitcode to an image: the machine code of its variants, for one level.
#pragma once

#include <set>

#include "compiler/compilation.hpp"
#include "edf/artifact.hpp"

namespace vcc::compiler {

// For looking inside a compilation, and for forcing its schedules.
struct ImageOptions {
  std::string variant;  // if not empty, the image has no other
  Observer observer;    // sees that variant's passes, and those of Stage::Finish
  Chooser chooser;
  Caches caches = {};
};

// Throws vcc::Error for an unknown level.
edf::Image compile(const edf::Entry& entry, const std::string& level, const ImageOptions& options = {});

// Variants for the launches that meet `guards`, and no others, on this very processor.
edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Guard>& guards);

// One round of a search for faster schedules. A *plan* is the schedules of a kernel's top-level regions, one to a line.
struct Exploration {
  edf::Image image;
  std::vector<std::string> plans;  // of its variants
};

// As `specialise`. The first variant has the plan `centre`, or if that is empty planning's choice. Up to `count` more
// differ from that in one choice, and are not among `tried`.
Exploration explore(const edf::Entry& entry, const std::string& level, const std::vector<edf::Guard>& guards,
                    const std::string& centre, const std::set<std::string>& tried, std::size_t count);

std::string disassemble(const edf::Image& image);

}  // namespace vcc::compiler
