// Changes to this process that last for one scope.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

namespace vcc::test {

// What a long test divides its rounds by.
#ifdef VCC_SANITIZED
inline constexpr int slowdown = 20;
#else
inline constexpr int slowdown = 1;
#endif

// To vcc, an empty value means unset.
class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() {
    if (before_) {
      setenv(name_, before_->c_str(), 1);
    } else {
      unsetenv(name_);
    }
  }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// What `action` writes to standard error.
template <class Action>
std::string warnings_of(Action action) {
  const struct Capture {
    std::FILE* file = std::tmpfile();
    int saved = dup(STDERR_FILENO);
    Capture() { dup2(fileno(file), STDERR_FILENO); }
    ~Capture() {
      dup2(saved, STDERR_FILENO);
      close(saved);
      std::fclose(file);
    }
  } capture;
  action();
  std::string text(static_cast<std::size_t>(lseek(STDERR_FILENO, 0, SEEK_END)), '\0');
  return pread(STDERR_FILENO, text.data(), text.size(), 0) < 0 ? "" : text;
}

}  // namespace vcc::test
