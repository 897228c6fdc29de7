#include "c_api/status.hpp"

namespace vcc::c_api {
namespace {

thread_local std::string last_error;

}  // namespace

VccStatus fail_with(const char* text) noexcept {
  try {
    last_error = text;
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
  }
  return VCC_FAILED;
}

}  // namespace vcc::c_api

const char* vcc_last_error() { return vcc::c_api::last_error.c_str(); }

uint32_t vcc_runtime_version() { return VCC_RUNTIME_VERSION; }
