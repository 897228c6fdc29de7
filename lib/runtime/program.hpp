// A kernel as one device will run it: loaded code, or the reason that there is none.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "edf/artifact.hpp"
#include "runtime/device.hpp"
#include "runtime/kernel.hpp"
#include "runtime/settings.hpp"

namespace vcc::detail {

class Program {
 public:
  // Looks through the kernel folders for code that is whole, current, and made for this signature and device.
  Program(const Kernel& kernel, const Device& device, const Settings& settings);

  // Null if the original body has to run.
  VccModule* module() const { return module_.get(); }

  // Set if that is because of a fault: the cause, then the command that mends it.
  const std::string& problem() const { return problem_; }

  // "'x'", or "argument 2" where no artifact gives the name.
  std::string describe_parameter(std::size_t parameter) const;

  // The first variant whose preconditions these arguments meet.
  std::uint32_t choose_variant(std::span<const Slot> arguments) const;

  // Whether the launch is sure to take less time than handing it to another thread would.
  bool is_small(std::span<const Slot> arguments) const;

 private:
  struct Unload {
    const Device* device;
    void operator()(VccModule* module) const { device->unload(module); }
  };

  bool load_from(const fs::path& artifact_path);
  void load(const edf::Entry& entry);
  void prefer(const std::string& variant);
  bool writes_are_disjoint(std::span<const Slot> arguments) const;

  const Kernel& kernel_;
  const Device& device_;
  std::unique_ptr<VccModule, Unload> module_;
  std::string problem_;
  std::vector<std::string> parameter_names_;
  std::vector<edf::Variant> variants_;
  std::optional<std::uint32_t> preferred_;
  std::optional<std::vector<edf::WorkTerm>> work_;
};

}  // namespace vcc::detail
