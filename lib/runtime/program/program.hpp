// A kernel as one device will run it: loaded code, or the reason that there is none.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/device/settings.hpp"
#include "runtime/program/kernel.hpp"
#include "runtime/program/module.hpp"
#include "tuning/choice.hpp"

namespace vcc::detail {

class Program {
 public:
  // Looks in the program, then in the kernel folders, for code that is whole, current, and made for this signature and
  // device.
  Program(const Kernel& kernel, const Device& device, const Settings& settings);

  // Throws vcc::Error if the device cannot run the entry.
  Program(const Kernel& kernel, const Device& device, const Settings& settings, const edf::Entry& entry);

  const Kernel& kernel() const { return kernel_; }

  // The kernel's, with the names and fields that an artifact adds.
  const edf::Signature& signature() const { return signature_; }

  // Null if the original body has to run.
  const Module* module() const { return module_ ? &*module_ : nullptr; }

  // Set if that is because of a fault: the cause, then the command that mends it.
  const std::string& problem() const { return problem_; }

  // Whether the code was built with --check, and so runs only under a Checker.
  bool is_checked() const { return checked_; }

  // With its template arguments, where an artifact gives them.
  const std::string& name() const { return name_; }
  const std::vector<std::string>& parameter_names() const { return parameter_names_; }

  // "'x'", or "argument 2" where no artifact gives the name.
  std::string describe_parameter(std::size_t parameter) const;

  // Whether the launch is sure to take less time than handing it to another thread would.
  bool is_small(std::span<const Slot> arguments) const;
  // The same for another bound, in scalar operations.
  bool does_at_most(double work, std::span<const Slot> arguments) const;

  // These need a module.
  const tuning::Keys& keys() const { return *keys_; }
  std::optional<bool> depends_on_order() const { return depends_on_order_; }
  bool is_controlled_by(const edf::TensorUse& tensor, std::span<const Slot> arguments) const;

 private:
  std::optional<edf::Entry> entry_in(std::string_view bytes) const;
  bool load_embedded(std::string& fault);
  bool load_from(const fs::path& artifact_path);
  void load(const edf::Entry& entry);

  const Kernel& kernel_;
  const Device& device_;
  const Settings& settings_;
  edf::Signature signature_ = kernel_.signature;
  std::optional<Module> module_;
  std::optional<tuning::Keys> keys_;
  bool checked_ = false;
  std::string problem_;
  std::string name_;
  std::vector<std::string> parameter_names_;
  std::optional<std::vector<edf::WorkTerm>> work_;
  std::optional<std::vector<std::size_t>> controlling_;
  std::optional<bool> depends_on_order_;
};

}  // namespace vcc::detail
