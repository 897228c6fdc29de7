#include "build/jobs.hpp"

#include <llvm/Support/thread.h>

#include <atomic>
#include <exception>
#include <optional>
#include <vector>

namespace vcc::build {

void run_jobs(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& work) {
  // Clang and LLVM recurse as deeply as the source nests.
  constexpr std::optional<unsigned> stack_bytes = 256U << 20;
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> errors(count);
  const auto serve = [&] {
    for (std::size_t job = next++; job < count; job = next++) {
      try {
        work(job);
      } catch (...) {
        errors[job] = std::current_exception();
      }
    }
  };
  std::vector<llvm::thread> workers;
  while (workers.size() < std::min<std::size_t>(threads, count)) workers.emplace_back(stack_bytes, serve);
  for (llvm::thread& worker : workers) worker.join();
  for (const std::exception_ptr& error : errors)
    if (error) std::rethrow_exception(error);
}

}  // namespace vcc::build
