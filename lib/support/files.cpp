#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "support/text.hpp"

namespace vcc {
namespace {

constexpr off_t largest_file = off_t{1} << 30;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

Error failure(std::string_view action, const fs::path& path, int code = errno) {
  return Error(cat("cannot ", action, ' ', path.string(), ": ", std::generic_category().message(code)));
}

bool write_all(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

std::optional<std::string> read_file(const fs::path& path) {
  // Without O_NONBLOCK, opening a named pipe would hang.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file.get() < 0 && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw failure("read", path);
  if (!S_ISREG(status.st_mode)) throw Error(cat("cannot read ", path.string(), ": it is not a regular file"));
  if (status.st_size > largest_file) throw failure("read", path, EFBIG);

  // Files under /proc and /sys report no size, so the end is where reading stops.
  std::string content(static_cast<std::size_t>(status.st_size) + 4096, '\0');
  std::size_t size = 0;
  for (;;) {
    const ssize_t got = read(file.get(), content.data() + size, content.size() - size);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw failure("read", path);
    if (got > 0) size += static_cast<std::size_t>(got);
    if (size == content.size()) content.resize(2 * size);
  }
  content.resize(size);
  return content;
}

void write_file_atomically(const fs::path& path, std::string_view content) {
  std::error_code code;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), code);
  if (code) throw failure("make the folder", path.parent_path(), code.value());

  static std::atomic<unsigned> serial;
  const fs::path draft = path.parent_path() / cat(".vcc-", getpid(), '-', serial++, ".tmp");
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (file.get() < 0 || !write_all(file.get(), content) || rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    throw failure("write", path, cause);
  }
}

fs::path executable_path() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored);
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

std::string display_path(const fs::path& path) {
  std::error_code code;
  const fs::path here = fs::current_path(code);
  return !code && path.is_absolute() && is_within(path, here) ? path.lexically_relative(here).string() : path.string();
}

TemporaryFolder::TemporaryFolder() {
  std::error_code code;
  const fs::path parent = fs::temp_directory_path(code);
  std::string pattern = ((code ? fs::path("/tmp") : parent) / "vcc-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw failure("make the folder", pattern);
  path_ = fs::canonical(pattern);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace vcc
