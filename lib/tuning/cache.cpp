#include "tuning/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <ctime>
#include <tuple>

#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::tuning {
namespace {

constexpr std::uint64_t default_limit = std::uint64_t{256} << 20;
constexpr std::uint64_t disk_block = 4096;
constexpr std::time_t draft_lifetime = 3600;

fs::path folder_from_environment() {
  std::error_code ignored;
  if (const auto named = environment("VCC_CACHE_DIR")) return fs::absolute(*named, ignored);
  // The XDG specification has a relative path ignored.
  if (const auto base = environment("XDG_CACHE_HOME"); base && base->starts_with('/')) return fs::path(*base) / "vcc";
  if (const auto home = environment("HOME")) return fs::absolute(*home, ignored) / ".cache/vcc";
  return {};
}

std::uint64_t on_disk(std::uint64_t bytes) { return (bytes + disk_block - 1) / disk_block * disk_block; }

struct File {
  fs::path path;
  std::uint64_t bytes;
  std::pair<std::time_t, long> used;  // seconds and nanoseconds
};

bool is_entry(const fs::path& path) {
  const std::string stem = path.stem().string();
  return path.extension() == ".choice" && stem.size() == 16 &&
         std::ranges::all_of(stem, [](unsigned char letter) { return std::isxdigit(letter) != 0; });
}

// Another process may remove any of them at any moment.
std::vector<File> own_files(const fs::path& folder) {
  std::vector<File> files;
  std::error_code code;
  for (fs::directory_iterator at(folder, code); !code && at != fs::directory_iterator(); at.increment(code)) {
    if (!is_entry(at->path()) && !is_draft(at->path())) continue;
    if (struct stat status{}; lstat(at->path().c_str(), &status) == 0)
      files.push_back({at->path(),
                       on_disk(static_cast<std::uint64_t>(status.st_size)),
                       {status.st_atim.tv_sec, status.st_atim.tv_nsec}});
  }
  return files;
}

void remove_file(const fs::path& path) {
  std::error_code code;
  fs::remove_all(path, code);
  if (code && code != std::errc::no_such_file_or_directory)
    throw Error(cat("cannot remove ", path.string(), ": ", code.message()));
}

}  // namespace

Cache::Cache(bool frozen)
    : folder_(folder_from_environment()),
      limit_(size_setting("VCC_CACHE_LIMIT").value_or(default_limit)),
      frozen_(frozen) {}

std::string Cache::obstacle() const {
  if (folder_.empty()) return "there is no cache, since none of VCC_CACHE_DIR, XDG_CACHE_HOME and HOME is set";
  if (!others_can_write(folder_)) return "";
  return cat("the cache ", folder_.string(), " is ignored, because it holds code and other users can write to it; ",
             "it must belong to you or to root, and `chmod -R go-w ", shell_quoted(folder_.string()), "` closes it");
}

void Cache::require_usable() const {
  if (const std::string why = obstacle(); !why.empty()) throw Error(why);
}

std::optional<Choice> Cache::find(const Key& key) const {
  if (folder_.empty()) return std::nullopt;
  if (const std::string why = obstacle(); !why.empty()) {
    warn_once(why, why);
    return std::nullopt;
  }
  const fs::path path = folder_ / key.file_name();
  std::optional<std::string> bytes;
  try {
    bytes = read_file(path, Privacy::Owner);
  } catch (const Error& error) {
    warn_once("unreadable " + folder_.string(), cat("an entry of the cache is ignored: ", error.what()));
  }
  if (!bytes) return std::nullopt;
  try {
    Choice choice = decode(*bytes);
    if (choice.key != key) return std::nullopt;
    // Eviction goes by the time of access, which many file systems keep only when they are told to.
    const std::array<timespec, 2> accessed_now{{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
    if (!frozen_) utimensat(AT_FDCWD, path.c_str(), accessed_now.data(), 0);
    return choice;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Cache::store(const Choice& choice) const {
  require_usable();
  const fs::path path = folder_ / choice.key.file_name();
  const std::string bytes = encode(choice);
  if (std::error_code ignored; fs::is_directory(fs::symlink_status(path, ignored))) remove_file(path);
  write_file_atomically(path, bytes, Privacy::Owner);
  make_room(on_disk(bytes.size()));
}

void Cache::remove(const Key& key) const {
  require_usable();
  remove_file(folder_ / key.file_name());
}

// Listing a large cache costs more than a write. So a process looks at its first write, and then each time that it has
// added a hundredth of the limit; and it leaves that much free.
void Cache::make_room(std::uint64_t added) const {
  static std::atomic<std::uint64_t> unchecked{UINT64_MAX / 2};
  const std::uint64_t slack = limit_ / 100;
  unchecked += added;
  if (unchecked <= slack) return;
  unchecked = 0;

  std::vector<File> files = own_files(folder_);
  std::ranges::sort(files, std::greater{}, &File::used);
  const std::time_t abandoned = std::time(nullptr) - draft_lifetime;
  std::uint64_t kept = 0;
  std::error_code ignored;
  for (const File& file : files) {
    const bool draft = is_draft(file.path);
    if (!draft) kept += file.bytes;
    if (draft ? file.used.first < abandoned : kept > limit_ - slack) fs::remove(file.path, ignored);
  }
}

Cache::Contents Cache::read_all() const {
  require_usable();
  Contents contents;
  for (const File& file : own_files(folder_)) {
    if (is_draft(file.path)) continue;
    std::string subject;
    try {
      const auto bytes = read_file(file.path, Privacy::Owner);
      if (!bytes) continue;
      contents.bytes += file.bytes;
      subject = file.path.string() + ' ';
      contents.choices.push_back(decode(*bytes));
    } catch (const Error& error) {
      contents.faults.push_back(subject + error.what());
    }
  }
  // Shorter first, so that sizes come in their order.
  std::ranges::sort(contents.choices, {}, [](const Choice& choice) {
    const Key& key = choice.key;
    return std::tuple(choice.kernel, key.device, key.threads, key.code, key.features, key.shape.size(), key.shape);
  });
  return contents;
}

std::size_t Cache::clear() const {
  std::size_t entries = 0;
  for (const File& file : own_files(folder_)) {
    remove_file(file.path);
    entries += is_draft(file.path) ? 0 : 1;
  }
  return entries;
}

}  // namespace vcc::tuning
