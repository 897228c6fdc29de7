// What stands behind a VccContext, and is shared by the handles that come from it.
#pragma once

#include <vcc/context.hpp>

#include "c_api/status.hpp"
#include "runtime/context.hpp"

namespace vcc::c_api {

struct OpenContext {
  explicit OpenContext(std::string_view device);

  Context owner;
  detail::ContextState& state;
  detail::Chip& chip;
};

using SharedContext = std::shared_ptr<OpenContext>;

}  // namespace vcc::c_api

struct VccContext {
  vcc::c_api::SharedContext open;
};
