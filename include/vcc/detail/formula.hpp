// A mapping as data, and what it means. Everything else about mappings is a faster way to the answers given here.
#pragma once

#include <vcc/axis.hpp>

#include <cstddef>

namespace vcc::detail {

// Of the axes and numbers in one mapping, and again of its cuts: `/`, `%`, resize and pad.
inline constexpr std::size_t most_terms = 16;

enum class Op { Axis, Number, Comma, Group, Divide, Remainder, Resize, Pad };

// As a signature spells them.
inline constexpr const char* op_names[] = {"axis", "number", ",", "group", "/", "%", "resize", "pad"};

struct Node {
  Op op = Op::Number;
  Index n = 1;            // for an axis, its position
  std::size_t first = 0;  // where its operands begin

  constexpr bool is_leaf() const { return op == Op::Axis || op == Op::Number; }
  constexpr bool is_pair() const { return op == Op::Comma || op == Op::Group; }
};

struct Formula {
  std::size_t rank = 0;
  const char* names[most_terms]{};  // in the order of first appearance
  Index fixed_sizes[most_terms]{};
  std::size_t length = 0;
  Node nodes[3 * most_terms]{};  // each after its operands

  constexpr void add(Op op, Index n = 0) {
    Node node{op, n, length};
    if (!node.is_leaf()) node.first = nodes[node.is_pair() ? left_of(length) : length - 1].first;
    nodes[length++] = node;
  }

  constexpr std::size_t root() const { return length - 1; }
  // A pair's right operand, like the operand of a cut, stands just before it.
  constexpr std::size_t left_of(std::size_t pair) const { return nodes[pair - 1].first - 1; }

  constexpr Index cells(std::size_t at, const Index* sizes) const {
    const Node& node = nodes[at];
    if (node.op == Op::Axis) return sizes[node.n];
    if (node.is_pair()) return cells(left_of(at), sizes) * cells(at - 1, sizes);
    return node.op == Op::Divide ? cells(at - 1, sizes) / node.n : node.n;
  }

  // Gives the coordinate on each axis that `cell` holds. False for padding.
  constexpr bool locate(Index cell, const Index* sizes, Index* coordinates) const {
    for (std::size_t axis = 0; axis < rank; ++axis) coordinates[axis] = 0;
    if (!add_coordinates(root(), cell, sizes, coordinates)) return false;
    // The last tile of a padded axis sums to coordinates that the axis does not have.
    for (std::size_t axis = 0; axis < rank; ++axis)
      if (coordinates[axis] >= sizes[axis]) return false;
    return true;
  }

  // Hands the text of a term, as a user writes it, to out.put and out.number.
  template <class Out>
  constexpr void print(std::size_t at, Out& out) const {
    const Node& node = nodes[at];
    if (node.op == Op::Axis) return out.put(names[node.n]);
    if (node.op == Op::Number) return out.number(node.n);
    const char* call = node.op == Op::Group    ? "group("
                       : node.op == Op::Resize ? "resize("
                       : node.op == Op::Pad    ? "pad("
                                               : "";
    out.put(call);
    print(node.is_pair() ? left_of(at) : at - 1, out);
    out.put(node.op == Op::Divide ? " / " : node.op == Op::Remainder ? " % " : ", ");
    if (node.is_pair()) {
      print(at - 1, out);
    } else {
      out.number(node.n);
    }
    if (*call != '\0') out.put(")");
  }

 private:
  constexpr bool add_coordinates(std::size_t at, Index cell, const Index* sizes, Index* coordinates) const {
    if (cell >= cells(at, sizes)) return false;
    const Node& node = nodes[at];
    if (node.op == Op::Axis) coordinates[node.n] += cell;
    if (node.is_leaf()) return true;
    if (!node.is_pair())
      return add_coordinates(at - 1, node.op == Op::Divide ? cell * node.n : cell, sizes, coordinates);
    const Index right = cells(at - 1, sizes);
    return add_coordinates(left_of(at), cell / right, sizes, coordinates) &&
           add_coordinates(at - 1, cell % right, sizes, coordinates);
  }
};

// Builds text at compile time. With no `out`, it only counts.
struct TextWriter {
  char* out = nullptr;
  std::size_t size = 0;

  constexpr void put(char letter) {
    if (out != nullptr) out[size] = letter;
    ++size;
  }

  constexpr void put(const char* text) {
    while (*text != '\0') put(*text++);
  }

  constexpr void number(Index value) {
    if (value < 0) put('-');
    if (value < 0) value = -value;
    if (value >= 10) number(value / 10);
    put(static_cast<char>('0' + value % 10));
  }
};

}  // namespace vcc::detail
