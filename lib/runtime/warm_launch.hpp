// A launch that `vcc warmup` issues from an artifact alone, on made-up data. That data may crash the kernel, so this
// belongs in a process of its own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "edf/artifact.hpp"
#include "edf/signature.hpp"
#include "runtime/tune/disagreement.hpp"

namespace vcc::detail {

// Every member throws vcc::Error on failure.
class VCC_API WarmLaunch {
 public:
  // `arguments` lack only the tensors' addresses.
  WarmLaunch(std::string_view device, const edf::Entry& entry, std::vector<Slot> arguments);
  ~WarmLaunch();

  // As a program would, in this thread's launch mode. It waits.
  void issue();

  struct Winner {
    std::string variant;
    double gain = 1;
    std::vector<std::string> wrong;  // the variants whose output was not the default's
    std::optional<Disagreement> disagreement;
    double seconds = 0;  // of the default
  };

  // Races the artifact's variants and those of `specialised`, if that has any, at this very shape. If one is named
  // `wanted`, it races the default alone, and wins unless it is wrong.
  Winner race(const edf::Image& specialised, const std::string& wanted);

  // The same for the default and the variants of `searched` alone.
  Winner race_searched(const edf::Image& searched);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vcc::detail
