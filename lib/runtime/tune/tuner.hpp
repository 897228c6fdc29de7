// Which code each launch of one program runs: a stored choice, or the compiler's, or the winner of a race.
#pragma once

#include <vcc/dry_run.hpp>

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "runtime/tune/rehearsal.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {

class Tuner {
 public:
  // Throws vcc::Error if the program lacks the variant that VCC_VARIANT names.
  Tuner(DeviceMemory& memory, const Program& program);

  struct Plan {
    Code code;  // none for an original body
    bool tune_first = false;
  };

  // On the thread that issues the launch. Throws vcc::Error where VCC_TUNE=frozen finds no stored choice.
  Plan plan(std::span<const Slot> arguments, LaunchMode mode);

  // In the queue's order, since it reads the tensors. It fails only for a disagreement (disagreement.hpp).
  Code tune(const Operands& operands, LaunchMode mode);

 private:
  enum class Status { Missing, Untimed, Settled };

  struct Bucket {
    Status status = Status::Missing;
    Code code;
  };

  struct ExactShape {
    Bucket* bucket;
    Code code;  // what `vcc warmup` found for this very shape
  };

  ExactShape& shape_of(std::span<const Slot> arguments);
  void read_bucket(Bucket& bucket, std::span<const Slot> arguments);
  Code read_exact(std::span<const Slot> arguments);
  Code choose(const ExactShape& shape, std::span<const Slot> arguments) const;
  std::string why_untimed(const Operands& operands, LaunchMode mode) const;
  void time_variants(const Operands& operands, tuning::Choice& choice) const;
  [[noreturn]] void refuse_frozen(std::span<const Slot> arguments) const;

  DeviceMemory& memory_;
  const Program& program_;
  const edf::Signature& signature_;
  Code forced_;

  ForkSafeMutex mutex_;
  std::vector<Index> probe_;  // kept, so that a lookup allocates nothing
  std::map<std::vector<Index>, ExactShape> shapes_;
  std::map<std::vector<Index>, Bucket> buckets_;
  std::map<std::string, std::unique_ptr<Module>> specialised_;
};

}  // namespace vcc::detail
