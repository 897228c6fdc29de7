// Halide and onnxruntime, which run in a Python process of their own. python/peer.py describes the exchange.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "../measure.hpp"

namespace bench {

inline constexpr std::array python_columns{Column::Halide, Column::OnnxRuntime};

class PythonPeers {
 public:
  // A peer is absent if `interpreter` does not run, or lacks its packages.
  PythonPeers(std::string interpreter, unsigned threads);

  const std::map<Column, std::string>& versions() const { return versions_; }

  // A timing for each of the peer's forms, or none if it is absent. Throws vcc::Error unless each gave the result that
  // `problem` has as its reference.
  std::vector<Timing> measure(Column column, Problem& problem) const;

 private:
  std::string command(Column column) const;

  std::string interpreter_;
  unsigned threads_;
  std::map<Column, std::string> versions_;
};

}  // namespace bench
