#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>
#include <tuple>

#include "support/descriptor.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc {
namespace {

constexpr off_t largest_file = off_t{1} << 30;

Error failure(std::string_view action, const fs::path& path, int code = errno) {
  return Error(cat("cannot ", action, ' ', path.string(), ": ", std::generic_category().message(code)));
}

bool others_can_write(const struct stat& status) {
  return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 || (status.st_uid != geteuid() && status.st_uid != 0);
}

void make_parent(const fs::path& path, Privacy privacy) {
  const fs::path folder = path.parent_path();
  std::error_code code;
  if (folder.empty() || fs::is_directory(folder, code)) return;
  make_parent(folder, privacy);
  if (mkdir(folder.c_str(), privacy == Privacy::Owner ? 0700 : 0777) != 0 && errno != EEXIST)
    throw failure("make the folder", folder);
}

// The new file gets the owner and mode of `replaced`, if that is given.
void write_through_draft(const fs::path& path, std::initializer_list<std::string_view> parts, Privacy privacy,
                         const struct stat* replaced) {
  make_parent(path, privacy);
  // Processes in two containers may share both a folder and a process id.
  std::random_device random;
  const fs::path draft = path.parent_path() / cat(".vcc-", std::hex, random(), random(), ".tmp");
  const bool is_private = privacy == Privacy::Owner || replaced != nullptr;
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666));
  if (file.get() >= 0 && replaced != nullptr) {
    // Only root may give a file away, and some file systems have neither owners nor modes.
    if (fchown(file.get(), replaced->st_uid, replaced->st_gid) != 0)
      std::ignore = fchown(file.get(), static_cast<uid_t>(-1), replaced->st_gid);
    fchmod(file.get(), replaced->st_mode & ACCESSPERMS);
  }
  const auto write_part = [&](std::string_view part) { return file.write_all(part); };
  if (file.get() < 0 || !std::ranges::all_of(parts, write_part) || rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    throw failure("write", path, cause);
  }
}

}  // namespace

std::optional<std::string> read_file(const fs::path& path, Privacy privacy) {
  // Without O_NONBLOCK, opening a named pipe would hang.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file.get() < 0 && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw failure("read", path);
  if (!S_ISREG(status.st_mode)) throw Error(cat("cannot read ", path.string(), ": it is not a regular file"));
  if (privacy == Privacy::Owner && others_can_write(status))
    throw Error(cat("other users can write to ", path.string()));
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

void write_file_atomically(const fs::path& path, std::string_view content, Privacy privacy) {
  write_through_draft(path, {content}, privacy, nullptr);
}

void save_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  std::error_code code;
  if (const fs::file_status status = fs::status(path, code); fs::exists(status) && !fs::is_regular_file(status)) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    for (const std::string_view part : parts)
      if (file.get() < 0 || !file.write_all(part)) throw failure("write", path);
    return;
  }
  if (code == std::errc::too_many_symbolic_link_levels) throw failure("write", path, ELOOP);
  fs::path target = path;
  while (fs::is_symlink(target, code)) target = target.parent_path() / fs::read_symlink(target);
  struct stat replaced{};
  write_through_draft(target, parts, Privacy::Usual, stat(target.c_str(), &replaced) == 0 ? &replaced : nullptr);
}

bool is_draft(const fs::path& path) {
  return path.filename().string().starts_with(".vcc-") && path.extension() == ".tmp";
}

void append_to_file(const fs::path& path, std::string_view content) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file.get() < 0 || !file.write_all(content)) throw failure("write", path);
}

bool others_can_write(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && others_can_write(status);
}

fs::path executable_path() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored);
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

fs::path resolved_path(const fs::path& path) {
  std::error_code code;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, code), code);
  return code ? fs::absolute(path, code).lexically_normal() : resolved;
}

fs::path tidy_path(const fs::path& path) {
  fs::path tidy;
  std::error_code ignored;
  for (const fs::path& part : path) {
    if (part == ".." && tidy.has_filename() && tidy.filename() != ".." && !fs::is_symlink(tidy, ignored)) {
      tidy = tidy.parent_path();
    } else if (!part.empty() && part != ".") {
      tidy /= part;
    }
  }
  return tidy;
}

std::string state_of(const fs::path& path, std::string* content) {
  try {
    std::optional<std::string> bytes = read_file(path);
    if (!bytes) return absent_state;
    std::string hash = hash_text(*bytes);
    if (content != nullptr) *content = std::move(*bytes);
    return hash;
  } catch (const Error&) {
    return unreadable_state;
  }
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
