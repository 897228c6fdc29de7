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

// What `action` writes to standard output, or to another stream.
template <class Action>
std::string output_of(Action action, std::FILE* stream = stdout) {
  const struct Capture {
    std::FILE* stream;
    std::FILE* file = std::tmpfile();
    int saved = dup(fileno(stream));
    explicit Capture(std::FILE* captured) : stream(captured) {
      std::fflush(stream);
      dup2(fileno(file), fileno(stream));
    }
    ~Capture() {
      dup2(saved, fileno(stream));
      close(saved);
      std::fclose(file);
    }
  } capture(stream);
  action();
  std::fflush(stream);
  std::string text(static_cast<std::size_t>(lseek(fileno(stream), 0, SEEK_END)), '\0');
  return pread(fileno(stream), text.data(), text.size(), 0) < 0 ? "" : text;
}

template <class Action>
std::string warnings_of(Action action) {
  return output_of(action, stderr);
}

}  // namespace vcc::test
