// The machine and the environment that this process runs in.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>

namespace vcc {

// As LLVM names it.
#if defined(__x86_64__)
inline constexpr const char* host_architecture = "x86_64";
#else
inline constexpr const char* host_architecture = "aarch64";
#endif

// An empty variable counts as unset.
std::optional<std::string> environment(const char* name);

// A variable such as "64M", in bytes. Throws vcc::Error for anything else.
std::optional<std::uint64_t> size_setting(const char* name);

std::string processor_model();

// A named thread that leaves the program's signals to the program's own threads.
std::thread start_thread(const char* name, std::function<void()> work);

}  // namespace vcc
