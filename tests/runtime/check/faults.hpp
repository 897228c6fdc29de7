// What the tests of --check share.
#pragma once

#include <source_location>
#include <string>

#include "harness/tensors.hpp"

// "file.cpp:12:", for the line that comes `offset` after this call's.
inline std::string line(int offset, std::source_location here = std::source_location::current()) {
  const std::string path = here.file_name();
  return path.substr(path.rfind('/') + 1) + ':' + std::to_string(static_cast<int>(here.line()) + offset) + ':';
}

// The launch's error, or nothing.
template <auto Kernel, class... Arguments>
std::string fault_of(Arguments&&... arguments) {
  return error_of([&] { launch<Kernel>(std::forward<Arguments>(arguments)...).get(); });
}

// Writes the first cell, in a kernel that was built without --check.
void touch_unchecked(View<int, m<N>> x);
