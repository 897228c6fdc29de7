// The text of a workload file.
#include "tuning/workload.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace vcc::tuning {
namespace {

using edf::Json;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view spaces = " \t\r\n";

// Leaves each line where it is.
void tidy(std::string& text) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (text.compare(start, byte_order_mark.size(), byte_order_mark) == 0)
      std::fill_n(text.begin() + static_cast<std::ptrdiff_t>(start), byte_order_mark.size(), ' ');
    const std::string_view line = std::string_view(text).substr(start, end - start);
    const std::string_view words = line.substr(std::min(line.find_first_not_of(spaces), line.size()));
    if (words.starts_with('#') || words.starts_with("//"))
      std::fill_n(text.begin() + static_cast<std::ptrdiff_t>(start), line.size(), ' ');
    start = end + 1;
  }
}

// The JSON library gives no positions for values, so the text is cut into values first. A string ends with its line,
// and an object that is still open ends at a line that begins another, so that one slip is one fault.
std::string_view take_value(std::string_view& text, bool is_line) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,"), text.size()));
  std::size_t end = 0;
  bool in_string = false;
  for (int depth = 0; end < text.size(); ++end) {
    const char letter = text[end];
    if (letter == '\n') {
      in_string = false;
      if (depth == 0 || (is_line && text.front() == '{' && text.substr(end).starts_with("\n{"))) break;
    } else if (in_string) {
      in_string = letter != '"';
      end += letter == '\\' ? 1 : 0;
    } else if (letter == '"') {
      in_string = true;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if ((letter == '}' || letter == ']') && --depth <= 0) {
      ++end;
      break;
    }
  }
  const std::string_view value = text.substr(0, end);
  text.remove_prefix(value.size());
  return value.substr(0, value.find_last_not_of(spaces) + 1);
}

Index read_size(const std::string& axis, const Json& value) {
  const double size = value.is_number() ? value.get<double>() : -1;
  if (size < 0 || size != std::floor(size) || size >= 0x1p62)
    throw Error(
        cat("the size of axis '", axis, "' is ", edf::dump(value), ", but a size is a whole number from 0 to 2^62"));
  return value.get<Index>();
}

Request read_request(const Json& json, std::size_t line) {
  constexpr const char* example = R"({"kernel": "demo::axpy", "axes": {"N": 4096}, "scalars": {"a": 2}})";
  if (!json.is_object()) throw Error(cat("a launch is a JSON object, such as ", example));
  if (const Json version = json.value("version", Json(1)); !version.is_number_unsigned() && version != 1) {
    throw Error(cat("the version is ", edf::dump(version), ", which is not a whole number"));
  } else if (version > workload_version) {
    throw Error(cat("the launch has format version ", version, ", newer than the version ", workload_version,
                    " that this vcc reads"));
  }
  const std::vector<std::string> keys{"kernel", "axes", "scalars", "strides", "version"};
  for (const auto& item : json.items()) {
    const std::string& key = item.key();
    if (std::ranges::count(keys, key) == 0) throw Error(cat("unknown key '", key, '\'', nearest_hint(key, keys)));
    if (key != "kernel" && key != "version" && !item.value().is_object())
      throw Error(cat('\'', key, "' must be an object, as in ", example));
  }
  if (!json.value("kernel", Json()).is_string())
    throw Error(cat("a launch needs the name of its 'kernel', as in ", example));

  Request request{
      line, json.at("kernel"), {}, json.value("scalars", Json::object()), json.value("strides", Json::object())};
  const Json axes = json.value("axes", Json::object());
  for (const auto& item : axes.items()) request.axes[item.key()] = read_size(item.key(), item.value());
  return request;
}

class Reader {
 public:
  explicit Reader(std::string_view text) : counted_to_(text.data()) { read(text, true); }

  Workload workload;

 private:
  // Places are asked for in order.
  std::size_t line_at(const char* place) {
    line_ += static_cast<std::size_t>(std::count(std::exchange(counted_to_, place), place, '\n'));
    return line_;
  }

  void read(std::string_view text, bool top_level) {
    while (!text.empty()) {
      const std::string_view value = take_value(text, top_level);
      if (value.empty()) continue;
      const std::size_t line = line_at(&value.front());
      try {
        const Json json = edf::parse(value);
        if (top_level && json.is_array()) {
          read(value.substr(1, value.size() - 2), false);
        } else {
          workload.requests.push_back(read_request(json, line));
        }
      } catch (const Json::parse_error& error) {
        const std::string_view what = error.what();
        const std::size_t place = std::clamp<std::size_t>(error.byte, 1, value.size()) - 1;
        workload.faults.push_back(
            {line_at(value.data() + place), cat("broken JSON: ", what.substr(what.find(": ") + 2, 200))});
      } catch (const std::exception& error) {
        workload.faults.push_back({line, error.what()});
      }
    }
  }

  const char* counted_to_;
  std::size_t line_ = 1;
};

}  // namespace

Workload parse_workload(std::string text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2)
    return {{}, {{1, "the file is UTF-16 or not text; save it as UTF-8"}}};
  tidy(text);
  return Reader(text).workload;
}

std::string to_line(const Request& request) {
  std::string line = cat(R"({"kernel":)", edf::dump(request.kernel), R"(,"axes":)", edf::dump(request.axes));
  if (!request.scalars.empty()) line += R"(,"scalars":)" + edf::dump(request.scalars);
  if (!request.strides.empty()) line += R"(,"strides":)" + edf::dump(request.strides);
  return cat(line, R"(,"version":)", workload_version, "}\n");
}

}  // namespace vcc::tuning
