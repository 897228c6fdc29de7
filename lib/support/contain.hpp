// Runs work that may crash or hang in a child process.
#pragma once

#include <functional>
#include <string>

namespace vcc {

// As fork(), for a child that dies with this process and leaves no core file. Throws vcc::Error.
int fork_dependent();

// The status with which a child ends, as waitpid gives it.
int wait_for(int child);

// Gives what `work` returns. Throws vcc::Error with what it threw, or with "it crashed (...)" or "it did not finish
// within ...". The child does not outlive this call, or this process. No other thread may hold a lock that it needs.
std::string contained(const std::function<std::string()>& work, double seconds);

}  // namespace vcc
