#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <iomanip>
#include <numeric>
#include <set>
#include <utility>

#include "support/fork_safe_mutex.hpp"

namespace vcc {
namespace {

// Levenshtein's, with no regard to case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i - 1]));
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string counted(std::size_t count, std::string_view noun) { return cat(count, ' ', noun, count == 1 ? "" : "s"); }

std::string byte_size(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return cat(std::fixed, std::setprecision(1), amount, ' ', units.at(unit));
}

std::string shell_quoted(std::string_view word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,/:@").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string nearest_hint(std::string_view word, const std::vector<std::string>& known) {
  if (known.empty()) return "";
  word = word.substr(0, 200);
  // People leave out namespaces and template arguments.
  const auto distance = [&](std::string_view name) {
    const std::string_view plain = name.substr(0, name.find('<'));
    return std::min({edit_distance(word, name), edit_distance(word, plain),
                     edit_distance(word, plain.substr(plain.rfind(':') + 1))});
  };
  return cat("; did you mean '", *std::ranges::min_element(known, {}, distance), "'?");
}

std::string format_failure(const char* format, const char* text, std::int64_t a, std::int64_t b, std::int64_t c) {
  const std::array numbers{a, b, c};
  std::size_t next = 0;
  std::string message;
  for (std::string_view rest = format; !rest.empty();) {
    std::size_t used = 2;
    if (rest.starts_with("%s")) {
      message += text != nullptr ? text : "";
    } else if (rest.starts_with("%d") && next < numbers.size()) {
      message += std::to_string(numbers.at(next++));
    } else {
      message += rest.front();
      used = rest.starts_with("%%") ? 2 : 1;
    }
    rest.remove_prefix(used);
  }
  return message;
}

std::string placed_failure_format(std::string_view path) {
  std::string format;
  for (const char letter : path.substr(path.rfind('/') + 1)) format.append(letter == '%' ? 2 : 1, letter);
  return format + ":%d: %s";
}

void warn(std::string_view message) { std::fputs(cat("vcc: warning: ", message, '\n').c_str(), stderr); }

void warn_once(const std::string& topic, std::string_view message) {
  static auto& mutex = *new ForkSafeMutex;
  static auto& warned = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (warned.insert(topic).second) warn(message);
}

std::string number_spelling(std::string_view element) {
  if (element == "f32") return "float";
  if (element == "f64") return "double";
  if (element.starts_with('i')) return cat("int", element.substr(1), "_t");
  if (element.starts_with('u')) return cat("uint", element.substr(1), "_t");
  return std::string(element);
}

}  // namespace vcc
