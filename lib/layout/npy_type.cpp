#include "layout/npy_type.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "support/text.hpp"

namespace vcc::layout {
namespace {

constexpr std::size_t most_leaves = 1 << 20;

// A number, or opaque bytes.
struct Leaf {
  std::string element;
  std::int64_t offset;
  std::int64_t size;
  bool big_endian;
  std::string path;
};

void add_leaves(const NpyType& type, std::int64_t start, const std::string& outer, std::vector<Leaf>& leaves) {
  const std::string path = cat(outer, outer.empty() || type.name.empty() ? "" : ".", type.name);
  for (std::int64_t i = 0; i < type.count && type.size != 0; ++i) {
    if (leaves.size() > most_leaves) throw Error(cat("has more than ", most_leaves, " numbers in a cell"));
    const std::int64_t offset = start + type.offset + i * type.size;
    for (const NpyType& field : type.fields) add_leaves(field, offset, path, leaves);
    if (type.fields.empty()) leaves.push_back({type.element, offset, type.size, type.big_endian, path});
  }
}

std::vector<Leaf> leaves_of(const NpyType& type) {
  std::vector<Leaf> leaves;
  add_leaves(type, 0, "", leaves);
  return leaves;
}

std::string spelling(const Leaf& leaf) {
  if (leaf.element.empty()) return cat("a record of ", counted(static_cast<std::size_t>(leaf.size), "byte"));
  if (leaf.element.starts_with('c')) return leaf.size == 8 ? "complex<float>" : "complex<double>";
  return number_spelling(leaf.element);
}

void add_moves(const Leaf& from, std::int64_t to, std::vector<NpyMove>& moves) {
  const std::int64_t part = from.element.starts_with('c') ? from.size / 2 : from.size;
  for (std::int64_t at = 0; at < from.size; at += part)
    moves.push_back({from.offset + at, to + at, part, from.big_endian, from.element == "bool"});
}

}  // namespace

std::vector<NpyMove> match_types(const NpyType& file, const NpyType& tensor) {
  if (file.fields.empty() && file.size == 0)
    throw Error(cat("holds ", file.element, ", not ", spelling(leaves_of(tensor).front())));
  if (!file.fields.empty() && !tensor.element.empty()) throw Error("holds records with named fields, not numbers");
  const std::vector<Leaf> given = leaves_of(file);
  std::vector<NpyMove> moves;
  auto next = given.begin();
  for (const Leaf& wanted : leaves_of(tensor)) {
    if (next == given.end()) throw Error(cat("has nothing for the field '", wanted.path, '\''));
    const auto mismatch = [&] {
      return Error(cat("holds ", spelling(*next), next->path.empty() ? "" : cat(" in the field '", next->path, '\''),
                       ", not ", spelling(wanted)));
    };
    if (!wanted.element.empty()) {
      if (next->element != wanted.element) throw mismatch();
      add_moves(*next++, wanted.offset, moves);
      continue;
    }
    // What follows must begin just where those bytes end.
    const std::int64_t begin = next->offset;
    const std::int64_t end = begin + wanted.size;
    if (end > file.size ||
        (tensor.fields.empty() && file.fields.empty() && !file.element.empty() && file.element != "bf16"))
      throw mismatch();
    for (; next != given.end() && next->offset < end; ++next) {
      const std::int64_t alignment = next->element.empty() ? 1 : next->size / (next->element.starts_with('c') ? 2 : 1);
      if (next->offset + next->size > end || (next->offset - begin) % alignment != 0) throw mismatch();
      add_moves(*next, wanted.offset + next->offset - begin, moves);
    }
  }
  if (next != given.end()) throw Error(cat("has the field '", next->path, "', which the tensor's cells lack"));
  return moves;
}

}  // namespace vcc::layout
