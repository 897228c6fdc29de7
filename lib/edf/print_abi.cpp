#include "edf/print_abi.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>

#include "support/text.hpp"

namespace vcc::edf {
namespace {

std::string_view take_run(std::string_view& text, std::string_view letters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

std::optional<PrintedAs> kind_of(std::string_view length, char letter) {
  const auto is_among = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
  if (is_among("diouxX")) {
    if (length.empty() || length == "h" || length == "hh") return PrintedAs::Int;
    if (length == "ll" || (length.size() == 1 && length != "L")) return PrintedAs::Long;
  }
  if (is_among("aAeEfFgG") && (length.empty() || length == "l")) return PrintedAs::Real;
  if (!length.empty() || !is_among("csp")) return std::nullopt;
  return letter == 'c' ? PrintedAs::Int : letter == 's' ? PrintedAs::String : PrintedAs::Pointer;
}

void take_conversion(std::string_view& format, FormatPiece& piece) {
  const std::string_view start = format;
  const auto take_size = [&] {
    if (!format.starts_with('*')) return void(take_run(format, "0123456789"));
    format.remove_prefix(1);
    piece.values.push_back(PrintedAs::Int);
  };
  format.remove_prefix(1);
  take_run(format, "-+ #0'");
  take_size();
  if (format.starts_with('.')) {
    format.remove_prefix(1);
    take_size();
  }
  const std::string_view length = take_run(format, "hljztL");
  piece.conversion = start.substr(0, start.size() - format.size() + 1);
  const std::optional<PrintedAs> kind = format.empty() ? std::nullopt : kind_of(length, format.front());
  if (!kind) throw Error(cat("take the conversion '", piece.conversion, '\''));
  format.remove_prefix(1);
  piece.values.push_back(*kind);
}

class RecordReader {
 public:
  explicit RecordReader(std::span<const std::uint64_t> words) : rest_(words) {}

  bool is_whole() const { return is_whole_; }
  std::uint64_t word() { return take(1).empty() ? 0 : rest_.data()[-1]; }

  std::string converted(const FormatPiece& piece) {
    std::vector<int> stars(piece.values.size() - 1);
    for (int& star : stars) star = static_cast<int>(word());
    const std::uint64_t bits = word();
    const auto with = [&](auto value) {
      char* text = nullptr;
      const char* format = piece.conversion.c_str();
      const int size = stars.empty()       ? asprintf(&text, format, value)
                       : stars.size() == 1 ? asprintf(&text, format, stars[0], value)
                                           : asprintf(&text, format, stars[0], stars[1], value);
      const std::unique_ptr<char, void (*)(void*)> owned(size < 0 ? nullptr : text, std::free);
      return size < 0 ? std::string() : std::string(text, static_cast<std::size_t>(size));
    };
    switch (piece.values.back()) {
      case PrintedAs::Int: return with(static_cast<int>(bits));
      case PrintedAs::Real: return with(std::bit_cast<double>(bits));
      case PrintedAs::String: return with(string(bits).c_str());
      default: return with(bits);
    }
  }

 private:
  std::span<const std::uint64_t> take(std::uint64_t count) {
    is_whole_ &= count <= rest_.size();
    return is_whole_ ? std::exchange(rest_, rest_.subspan(count)).first(count) : rest_.first(0);
  }

  std::string string(std::uint64_t length) {
    const std::span words = take((length + 7) / 8);
    return {reinterpret_cast<const char*>(words.data()), std::min<std::uint64_t>(length, words.size_bytes())};
  }

  std::span<const std::uint64_t> rest_;
  bool is_whole_ = true;
};

}  // namespace

std::vector<FormatPiece> parse_format(std::string_view format) {
  std::vector<FormatPiece> pieces(1);
  while (!format.empty()) {
    if (format.front() == '%' && !format.starts_with("%%")) {
      take_conversion(format, pieces.back());
      pieces.emplace_back();
    } else {
      pieces.back().text += format.front();
      format.remove_prefix(format.front() == '%' ? 2 : 1);
    }
  }
  return pieces;
}

std::string printed_text(std::span<const std::string> formats, std::span<const std::uint64_t> records) {
  std::vector<std::vector<FormatPiece>> parsed(formats.size());
  std::ranges::transform(formats, parsed.begin(), parse_format);
  RecordReader reader(records);
  std::string all;
  for (std::uint64_t number = reader.word(); number != 0 && number <= formats.size(); number = reader.word()) {
    std::string text;
    for (const FormatPiece& piece : parsed[number - 1])
      text += piece.values.empty() ? piece.text : piece.text + reader.converted(piece);
    if (reader.is_whole()) all += text;
  }
  return all;
}

}  // namespace vcc::edf
