#include "layout/npy_header.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace vcc::layout {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

constexpr int deepest_record = 32;
constexpr std::int64_t largest_record = 1 << 30;

// NumPy has no bf16. Its users' extension, ml_dtypes, saves one as two opaque bytes.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> types{{{"b1", "bool"},
                                                                               {"i1", "i8"},
                                                                               {"i2", "i16"},
                                                                               {"i4", "i32"},
                                                                               {"i8", "i64"},
                                                                               {"u1", "u8"},
                                                                               {"u2", "u16"},
                                                                               {"u4", "u32"},
                                                                               {"u8", "u64"},
                                                                               {"f2", "f16"},
                                                                               {"V2", "bf16"},
                                                                               {"f4", "f32"},
                                                                               {"f8", "f64"},
                                                                               {"c8", "c64"},
                                                                               {"c16", "c128"}}};

// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> keys;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = *keys.insert(quoted()).first;
      expect(":");
      if (key == "descr") {
        header.type = type(0);
      } else if (key == "fortran_order") {
        header.fortran_order = accept("True");
        if (!header.fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape = tuple();
      } else {
        reject("'descr', 'fortran_order' or 'shape'");
      }
      if (!accept(",") && !rest_.starts_with('}')) reject("a comma");
    }
    if (keys.size() != 3) throw Error("has a header that lacks one of 'descr', 'fortran_order' and 'shape'");
    return header;
  }

 private:
  [[noreturn]] static void reject(std::string_view wanted) {
    throw Error(cat("has a damaged header: ", wanted, " is missing"));
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject(cat('\'', token, '\''));
  }

  std::string_view quoted() {
    const char quote = accept("\"") ? '"' : accept("'") ? '\'' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) reject("a quotation mark");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  NpyType type(int depth) {
    if (depth > deepest_record) throw Error("has records that nest too deeply");
    if (accept("[")) return record(depth);
    const std::string_view text = quoted();
    const std::string_view code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
    const auto* known = std::ranges::find(types, code, [](const auto& type) { return type.first; });
    NpyType number{known != types.end() ? std::string(known->second) : "", 0, text.starts_with('>')};
    if (known != types.end() || code.starts_with('V'))
      std::from_chars(code.data() + 1, code.data() + code.size(), number.size);
    if (number.size > 0 && number.size <= largest_record) return number;
    if (depth > 0) throw Error(cat("has a field of the type '", text.substr(0, 32), "', which vcc has no type for"));
    return {cat('\'', text.substr(0, 32), '\'')};
  }

  // [('x', '<f4'), ('', '|V4'), ('tags', '|u1', (2, 4))]. A field with no name is padding.
  NpyType record(int depth) {
    NpyType whole;
    while (!accept("]")) {
      expect("(");
      const std::string_view name = quoted();
      expect(",");
      NpyType field = type(depth + 1);
      field.name = name;
      field.offset = whole.size;
      for (const std::int64_t size : accept(",") ? tuple() : std::vector<std::int64_t>())
        field.count = std::min(field.count * std::min(size, largest_record), largest_record);
      expect(")");
      whole.size += field.size * field.count;
      if (whole.size >= largest_record) throw Error("has records that are too large");
      if (!name.empty()) whole.fields.push_back(std::move(field));
      if (!accept(",") && !rest_.starts_with(']')) reject("a comma");
    }
    if (whole.size == 0) throw Error("has records with no fields");
    return whole;
  }

  std::vector<std::int64_t> tuple() {
    std::vector<std::int64_t> sizes;
    expect("(");
    while (!accept(")")) {
      const auto [end, code] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), sizes.emplace_back());
      if (code != std::errc() || sizes.back() < 0) reject("a size");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      accept("L");  // from Python 2
      if (!accept(",") && !rest_.starts_with(')')) reject("a comma");
    }
    return sizes;
  }

  std::string_view rest_;
};

std::string type_text(const NpyType& type) {
  if (!type.element.empty()) {
    const auto code = std::ranges::find(types, type.element, [](const auto& known) { return known.second; })->first;
    return cat('\'', type.size == 1 ? '|' : '<', code, '\'');
  }
  if (type.fields.empty()) return cat("'|V", type.size, '\'');
  std::vector<std::string> parts;
  std::int64_t end = 0;
  const auto pad_to = [&](std::int64_t offset) {
    if (offset > end) parts.push_back(cat("('', '|V", offset - end, "')"));
  };
  for (const NpyType& field : type.fields) {
    pad_to(field.offset);
    parts.push_back(
        cat("('", field.name, "', ", type_text(field), field.count == 1 ? "" : cat(", (", field.count, ",)"), ')'));
    end = field.offset + field.size * field.count;
  }
  pad_to(type.size);
  return cat('[', join(parts, ", "), ']');
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start) {
  if (start.empty()) throw Error("is empty");
  if (start.starts_with("PK")) throw Error("is a zip archive, such as an .npz; unzip it to get its .npy files");
  if (!magic.starts_with(start.substr(0, magic.size()))) throw Error("is not a NumPy .npy file");
  const auto byte = [&](std::size_t place) -> std::size_t {
    if (place >= start.size()) throw Error("is too short: it ends within its header");
    return static_cast<unsigned char>(start[place]);
  };
  if (byte(6) < 1 || byte(6) > 3 || byte(7) != 0)
    throw Error(cat("has .npy version ", byte(6), '.', byte(7), ", and vcc reads 1.0, 2.0 and 3.0"));
  const std::size_t first = byte(6) == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t place = first; place-- > 8;) length = length << 8 | byte(place);
  if (first + length > longest_npy_header)
    throw Error(cat("has a header of more than ", byte_size(longest_npy_header)));
  byte(first + length - 1);

  NpyHeader header = Parser(start.substr(first, length)).parse();
  header.data_offset = first + length;
  return header;
}

std::string npy_shape_text(const std::vector<std::int64_t>& shape) {
  std::vector<std::string> sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), [](std::int64_t size) { return std::to_string(size); });
  return cat('(', join(sizes, ", "), shape.size() == 1 ? ",)" : ")");
}

std::string npy_header(const NpyType& type, const std::vector<std::int64_t>& shape) {
  constexpr std::size_t alignment = 64;
  std::string text =
      cat("{'descr': ", type_text(type), ", 'fortran_order': False, 'shape': ", npy_shape_text(shape), ", }");
  // Only version 3.0 has UTF-8, and it takes four bytes for the length.
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; });
  const std::size_t first = is_ascii ? 10 : 12;
  text.append(alignment - 1 - (first + text.size()) % alignment, ' ').push_back('\n');
  if (first + text.size() > longest_npy_header) throw Error("the cells have too many fields for a .npy file");
  return cat(magic, is_ascii ? '\1' : '\3', '\0', static_cast<char>(text.size() & 0xff),
             static_cast<char>(text.size() >> 8), std::string(first - 10, '\0'), text);
}

}  // namespace vcc::layout
