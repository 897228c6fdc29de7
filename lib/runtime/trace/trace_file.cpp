#include "runtime/trace/trace_file.hpp"

#include <fcntl.h>
#include <vcc/error.hpp>

#include <system_error>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

constexpr std::string_view trace_opening = R"({"traceEvents":[)";
constexpr std::string_view trace_closing = "\n]}\n";
constexpr std::size_t most_pending_bytes = 64 << 10;

std::string cannot_write(const fs::path& path) {
  return cat("cannot write ", path.string(), ": ", std::generic_category().message(errno));
}

}  // namespace

TraceFile::TraceFile(const fs::path& path) : pending_(trace_opening) {
  if (!claim(path) && !claim(fs::path(path).replace_extension(cat(getpid(), path.extension().string()))))
    throw Error(cat("another process is writing ", path_.string()));
  std::string start(trace_opening.size(), '\0');
  if (read(file_->get(), start.data(), start.size()) != 0 && start != trace_opening)
    throw Error(cat(path_.string(), " holds something other than a trace, and is left as it is"));
  if (ftruncate(file_->get(), 0) != 0) throw Error(cannot_write(path_));
  flush();
}

bool TraceFile::claim(const fs::path& path) {
  path_ = path;
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
    throw Error(cat(path.string(), " is not a regular file"));
  file_.emplace(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file_->get() < 0) throw Error(cannot_write(path));
  // This kind of lock is not inherited by a fork. A file system that has no locks counts as free.
  return lockf(file_->get(), F_TLOCK, 0) == 0 || (errno != EACCES && errno != EAGAIN);
}

void TraceFile::add(const std::string& event) {
  pending_.append(std::exchange(has_events_, true) ? ",\n" : "\n").append(event);
  if (pending_.size() >= most_pending_bytes) flush();
}

void TraceFile::flush() {
  const auto write_at_end = [&](const std::string& text) {
    return lseek(file_->get(), written_, SEEK_SET) >= 0 && file_->write_all(text + std::string(trace_closing));
  };
  if (write_at_end(pending_)) {
    written_ += std::ssize(pending_);
  } else {
    warn_once("trace " + path_.string(), "VCC_PROFILE misses events: " + cannot_write(path_));
    // What was there before stays readable.
    if (written_ != 0 && ftruncate(file_->get(), written_) == 0) write_at_end("");
    has_events_ = written_ > std::ssize(trace_opening);
  }
  pending_ = written_ == 0 ? trace_opening : "";
}

}  // namespace vcc::detail
