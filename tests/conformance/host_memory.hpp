// Compares a launch on the host's containers with the original body's, which the device `cpu` runs.
#pragma once

#include "original.hpp"

// Each launch gets its own copy of the arguments. The containers, and the result if there is one, must come out equal.
template <auto Kernel, class... Args>
void check_on_host_memory(const Args&... args) {
  const auto run = [&](vcc::Context ctx) {
    std::tuple own{args...};
    auto future = std::apply([&](auto&... each) { return ctx.launch<Kernel>(each...); }, own);
    if constexpr (std::is_void_v<decltype(future.get())>) {
      return own;
    } else {
      return std::tuple_cat(own, std::tuple{future.get()});
    }
  };
  const bool agree = run(vcc::Context()) == run(vcc::Context("cpu"));
  CHECK(agree);
}

// Enough for several tasks on `native`.
inline Index many() { return is_native() ? 400'009 : 4099; }
