#include "build/store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <vcc/error.hpp>

#include <cstdio>

#include "edf/container.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

constexpr edf::Format record_format{"BLD", 1, "a record of a build"};
constexpr const char* record_extension = ".record";

int open_lock(const fs::path& folder) {
  std::error_code code;
  fs::create_directories(folder, code);
  const int file = code ? -1 : open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0)
    throw Error(cat("cannot write in ", display_path(folder), ": ",
                    code ? code.message() : std::generic_category().message(errno)));
  return file;
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder, bool say_if_waiting) : file_(open_lock(folder)) {
  // A file system without locks still has atomic writes.
  if (flock(file_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  if (say_if_waiting) std::fputs("vcc: waiting for another build into the same folder\n", stderr);
  while (flock(file_.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
}

Store::Store(fs::path folder, bool say_if_waiting) : folder_(std::move(folder)), say_if_waiting_(say_if_waiting) {
  if (std::error_code ignored; fs::is_directory(folder_, ignored)) open();
}

void Store::open() {
  if (!folder_.empty() && !lock_) lock_.emplace(folder_, say_if_waiting_);
}

std::optional<std::string> Store::load(const std::string& name) {
  if (!lock_) return std::nullopt;
  used_.insert(name);
  try {
    const auto bytes = read_file(folder_ / (name + record_extension));
    return bytes ? std::optional<std::string>(edf::unpack(record_format, *bytes).payload) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Store::save(const std::string& name, std::string_view record) {
  if (!lock_) return;
  used_.insert(name);
  write_file_atomically(folder_ / (name + record_extension), edf::pack(record_format, {"", record}));
}

void Store::sweep() const {
  if (!lock_) return;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder_, ignored))
    if (is_draft(file) || (file.extension() == record_extension && !used_.contains(file.stem())))
      fs::remove(file, ignored);
}

}  // namespace vcc::build
