// Whole-file reads and writes. Failures are a vcc::Error that names the path and the cause.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace vcc {

namespace fs = std::filesystem;

// Who may have a file.
enum class Privacy { Usual, Owner };

// Empty if there is no such file. Refuses what is not a regular file, or is larger than 1 GiB. For `Owner` it also
// refuses one that other users can write to.
std::optional<std::string> read_file(const fs::path& path, Privacy privacy = Privacy::Usual);

// A reader sees the old content or the new, never a part. Makes the folders it needs.
void write_file_atomically(const fs::path& path, std::string_view content, Privacy privacy = Privacy::Usual);

// For a path that the user names: the same, but through a symbolic link, and straight into a pipe or a device. A
// file that is replaced keeps its mode.
void save_file(const fs::path& path, std::initializer_list<std::string_view> parts);

// Whether this is what write_file_atomically leaves behind when its process is killed.
bool is_draft(const fs::path& path);

// In one write, so that the lines of several processes do not mix.
void append_to_file(const fs::path& path, std::string_view content);

// Whether anyone but this user and root can write to it. False if it is not there.
bool others_can_write(const fs::path& path);

fs::path executable_path();

// Whether `path` is `folder` or lies under it. Both must be absolute and normal.
bool is_within(const fs::path& path, const fs::path& folder);

// Absolute, and with no symbolic link as far as it exists.
fs::path resolved_path(const fs::path& path);

// Without "." and "..", unless a symbolic link makes that another place. Links themselves stay.
fs::path tidy_path(const fs::path& path);

// What is at a path: the hash of a file's content, or else one of these.
inline constexpr const char* absent_state = "absent";
inline constexpr const char* unreadable_state = "unreadable";
std::string state_of(const fs::path& path, std::string* content = nullptr);

// `path` as a user would type it from the current folder.
std::string display_path(const fs::path& path);

// A fresh private folder, removed with its content at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace vcc
