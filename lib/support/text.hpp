// Building messages.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace vcc {

template <class... Parts>
std::string cat(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string joined;
  std::string_view between;
  for (const auto& part : parts) {
    joined.append(between).append(part);
    between = separator;
  }
  return joined;
}

// "1 kernel", "2 kernels".
std::string counted(std::size_t count, std::string_view noun);

// "512 bytes", "1.5 GiB".
std::string byte_size(std::uint64_t bytes);

// `word` as a shell would need it typed.
std::string shell_quoted(std::string_view word);

// "; did you mean 'x'?" with the nearest of `known`, or nothing if that is empty.
std::string nearest_hint(std::string_view word, const std::vector<std::string>& known);

// Fills in the format of a kernel's failure: %s is `text`, and each %d the next number.
std::string format_failure(const char* format, const char* text, std::int64_t a, std::int64_t b, std::int64_t c);

// Such a format for a text at a line of that file.
std::string placed_failure_format(std::string_view path);

// Writes "vcc: warning: <message>" to standard error.
void warn(std::string_view message);

// The same, unless this process has already warned of `topic`.
void warn_once(const std::string& topic, std::string_view message);

// "float" for "f32", and "int8_t" for "i8". Any other text stays as it is.
std::string number_spelling(std::string_view element);

}  // namespace vcc
