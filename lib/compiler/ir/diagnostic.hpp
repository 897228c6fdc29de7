// A user's mistake, reported the way Clang reports one.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace vcc {

struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  // "file:line:column", with the file as the user would type it.
  std::string text() const;
  bool operator==(const Location&) const = default;
};

struct Note {
  Location location;
  std::string message;
};

struct Diagnostic {
  Location location;
  std::string message;
  std::vector<Note> notes = {};
  std::string severity = "error";
  bool lacks_definition = false;  // whether another file could mend it

  // The first line of render().
  std::string summary() const;
  // With the source line under each message.
  std::string render() const;
};

// Thrown by a pass when the kernel cannot run on a device. Any other exception from a pass is a fault of vcc's.
class Refused : public std::runtime_error {
 public:
  explicit Refused(std::vector<Diagnostic> diagnostics)
      : std::runtime_error(diagnostics.front().summary()), diagnostics_(std::move(diagnostics)) {}
  explicit Refused(const Diagnostic& diagnostic) : Refused(std::vector{diagnostic}) {}

  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace vcc
