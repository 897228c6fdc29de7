// One GPU, for the whole process. vcc uses its primary context, and so shares it with the CUDA runtime's users.
#pragma once

#include <vcc/driver.h>

#include <atomic>
#include <memory>

#include "drivers/cuda/api.hpp"

namespace vcc::cuda {

class Card {
 public:
  // By CUDA's ordinal. Throws vcc::Error past the last, or if no card can run vcc's code.
  static Card& at(std::uint32_t index);

  Card(const Api& api, int ordinal);

  int ordinal() const { return ordinal_; }
  bool is_usable() const { return is_usable_; }
  VccDeviceInfo info() const;

  // From PTX to machine code.
  std::string assemble(const std::string& ptx);

  // Makes its context current for a scope, and then puts back the thread's own. Its calls throw vcc::Error.
  class Current {
   public:
    explicit Current(Card& card);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

    template <class... Parameters>
    void operator()(Function<Parameters...> Api::* function, std::type_identity_t<Parameters>... arguments) const {
      card_.check((card_.api_.*function).name, (card_.api_.*function).call(arguments...));
    }

   private:
    Card& card_;
  };

 private:
  void check(const char* function, Result result);

  const Api& api_;
  int ordinal_;
  int device_ = 0;
  bool is_usable_ = false;
  std::string model_;
  std::string features_;
  std::size_t memory_bytes_ = 0;
  int processors_ = 0;

  // Kept for good, since making it takes a fifth of a second.
  std::atomic<Handle> context_{nullptr};
  std::atomic<const std::string*> loss_{nullptr};
};

// It ignores a failure: the context is then lost, or CUDA has shut down, and nothing is left to free.
struct Release {
  Card* card = nullptr;
  Function<Handle> Api::* function = nullptr;

  void operator()(Handle handle) const noexcept;
};

using Owned = std::unique_ptr<void, Release>;

}  // namespace vcc::cuda
