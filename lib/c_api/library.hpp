// The kernels of some artifacts.
#pragma once

#include <deque>

#include "c_api/context.hpp"
#include "c_api/prototype.hpp"
#include "runtime/artifact_kernel.hpp"

struct VccKernel {
 public:
  VccKernel(const vcc::c_api::SharedContext& context, vcc::edf::Entry entry);

  // Loads its code on first use.
  vcc::detail::ArtifactKernel& loaded() const;

  const std::string& name() const { return entry_.identity.name; }
  [[noreturn]] void fail(std::string_view what) const;

  const vcc::c_api::SharedContext& context;  // its library's
  const vcc::c_api::Prototype prototype;
  const std::string declaration;

 private:
  vcc::edf::Entry entry_;
  mutable vcc::ForkSafeMutex mutex_;
  mutable std::optional<vcc::detail::ArtifactKernel> loaded_;
};

struct VccLibrary {
  vcc::c_api::SharedContext context;
  std::deque<VccKernel> kernels = {};
};
