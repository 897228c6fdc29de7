// Numbers that depend on the device. In the portable IR each is a constant that LLVM does not fold, with a value that
// suits any device, so a driver from outside need not know of it.
#pragma once

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

struct DeviceConstant {
  const char* name;
  std::uint64_t portable_value;

  // An i64.
  llvm::Value* emit(Builder& builder) const;

  // Lets LLVM fold it.
  void settle(llvm::Module& module, std::uint64_t value) const;
};

// 1 on a GPU.
inline constexpr DeviceConstant has_many_threads{"many-threads", 0};

}  // namespace vcc::compiler
