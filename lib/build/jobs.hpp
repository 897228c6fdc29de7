// Independent pieces of a build, on several threads.
#pragma once

#include <cstddef>
#include <functional>

namespace vcc::build {

// Calls work(0) ... work(count - 1), and then throws the first exception that one of them threw.
void run_jobs(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace vcc::build
