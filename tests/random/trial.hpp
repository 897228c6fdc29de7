// One set of sizes, strides and data for a kernel.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernel.hpp"
#include "launch.hpp"

namespace random_kernels {

inline constexpr int trials_per_kernel = 10;

// Each tensor begins or ends at a page that cannot be touched, and the inputs cannot be written, so an idle lane that
// loads or stores is likely to fault. The gaps in and around an output are compared too.
class Trial {
 public:
  enum class Floats { Any, Finite };

  Trial(const Kernel& kernel, int number, Floats floats);

  const std::string& description() const { return description_; }

  // Keeps the result as the right one.
  void run_original(Entry* entry, vcc::Context& context);

  // The first difference from the original body's result.
  std::optional<std::string> run_and_compare(Entry* entry, vcc::Context& context);

 private:
  struct Memory {
    std::shared_ptr<char> pages;
    std::string initial;
    std::string expected;
  };

  void add_tensor(const Tensor& tensor, Window window, bool has_margins, Random& random);
  void add_overlapping(const Tensor& tensor, Random& random);
  std::uint64_t run(Entry* entry, vcc::Context& context);

  const Kernel& kernel_;
  std::map<char, vcc::Index> sizes_;
  bool has_infinities_ = false;
  std::string description_;
  Arguments arguments_;
  std::vector<Memory> memories_;
  std::uint64_t expected_result_ = 0;
};

}  // namespace random_kernels
