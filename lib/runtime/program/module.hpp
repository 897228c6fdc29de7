// An image, loaded on a device.
#pragma once

#include <span>

#include "edf/artifact.hpp"
#include "edf/signature.hpp"
#include "runtime/device/device.hpp"
#include "runtime/device/settings.hpp"

namespace vcc::detail {

struct KernelHost;

// Which preconditions one launch meets.
class Fit {
 public:
  Fit(const edf::Signature& signature, std::span<const Slot> arguments)
      : signature_(signature), arguments_(arguments) {}

  bool allows(const edf::Variant& variant) const;

 private:
  bool writes_are_disjoint() const;

  const edf::Signature& signature_;
  std::span<const Slot> arguments_;
};

class Module {
 public:
  // Throws vcc::Error if the driver refuses it.
  Module(const Device& device, const Settings& settings, const std::string& kernel, const edf::Image& image,
         std::vector<std::string> formats);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  // One variant of a module, or none.
  struct Code {
    const Module* module = nullptr;
    std::uint32_t position = 0;

    explicit operator bool() const { return module != nullptr; }
    bool operator==(const Code&) const = default;
    const edf::Variant& variant() const { return module->variants_[position]; }
    void run(KernelHost& host, std::span<const Slot> arguments, std::span<Slot> results) const;

    // On a device that queues, for code that does not print.
    VccTicket* start(KernelHost& host, std::span<const Slot> arguments, std::span<Slot> results,
                     std::span<const VccLateArgument> late) const;
  };

  const std::vector<std::string>& formats() const { return formats_; }

  std::vector<Code> all() const;
  Code named(std::string_view variant) const;
  Code first_allowed(const Fit& fit) const;

 private:
  void run(std::uint32_t position, KernelHost& host, std::span<const Slot> arguments, std::span<Slot> results) const;

  const Device& device_;
  std::string kernel_;
  std::vector<std::string> formats_;  // of printf
  std::vector<edf::Variant> variants_;
  VccModule* handle_;
};

using Code = Module::Code;

}  // namespace vcc::detail
