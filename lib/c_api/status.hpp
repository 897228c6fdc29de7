// Turns the exceptions of the runtime into the status and the text that C gets.
#pragma once

#include <vcc/runtime.h>
#include <vcc/error.hpp>

#include <string>

namespace vcc::c_api {

VccStatus fail_with(const char* text) noexcept;

template <class Work>
VccStatus status_of(Work work) noexcept {
  try {
    work();
    return VCC_OK;
  } catch (const std::exception& error) {
    return fail_with(error.what());
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw Error(std::string("the ") + name + " is NULL");
  return *pointer;
}

// For a call that makes a handle.
template <class Handle, class Make>
VccStatus give(Handle** output, Make make) noexcept {
  return status_of([&] {
    Handle*& place = required(output, "place for the result");
    place = make();
  });
}

}  // namespace vcc::c_api
