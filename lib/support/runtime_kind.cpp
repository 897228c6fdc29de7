#include <vcc/error.hpp>
#include <vcc/runtime_kind.hpp>

#include <atomic>

#include "support/text.hpp"

namespace vcc {
namespace {

std::atomic<RuntimeKind> current_kind{RuntimeKind::Sync};

}  // namespace

void set_runtime_kind(RuntimeKind kind) {
  if (kind != RuntimeKind::Sync && kind != RuntimeKind::Async && kind != RuntimeKind::NoStd)
    throw Error(
        cat("the runtime kind is ", static_cast<int>(kind), ", which is not one of: Sync (0), Async (1), NoStd (2)"));
  current_kind = kind;
}

RuntimeKind runtime_kind() { return current_kind; }

}  // namespace vcc
