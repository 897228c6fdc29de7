// Loops in which lanes wander apart, as through a tree or over a cell list, and loops that append to lists.
#include <algorithm>
#include <cstdint>
#include <tuple>

#include "conformance/original.hpp"

namespace walks {

using In = Input<int, A>;
using Out = View<int, m<N>>;
using Hashes = View<unsigned, m<N>>;

// A query enters a node if it lies within the node's bounds. The children of an inner node are `child` and the next.
struct Node {
  int low, high, child, value;
};

constexpr int levels = 7;
constexpr int deepest = 16;

// Siblings overlap, so a query reaches several leaves. Some branches end early.
std::vector<Node> make_tree() {
  std::vector<Node> nodes(1 << levels);
  nodes[1] = {0, 1000, 0, 1};
  for (int i = 1; i < 1 << (levels - 1); ++i) {
    Node& node = nodes[i];
    node.child = i > 3 && hashed(i, 5) == 0 ? 0 : 2 * i;
    const int third = (node.high - node.low) / 3;
    nodes[2 * i] = {node.low, node.high - third, 0, 2 * i};
    nodes[2 * i + 1] = {node.low + third, node.high, 0, 2 * i + 1};
  }
  return nodes;
}

// It depends on the order of the visits.
unsigned visited(unsigned hash, int query, int value) {
  hash = hash * 31 + static_cast<unsigned>(query * value);
  for (int round = 0; round < 4; ++round) hash = (hash ^ hash >> 7) * 40503U + 1;
  return hash;
}

// Links lead only forwards, so that a walk also ends on the made-up data of `vcc warmup`.
bool is_inner(const Node& node, int index) { return node.child > index && node.child < (1 << levels) - 1; }

[[device]] void pop_at_top(Hashes hashes, In queries, InputBytes<B> bytes) {
  const auto* tree = records_in<const Node>(bytes);
  vcc::parallel_for(hashes.extent(N), [&](Index i) {
    const int query = queries(i);
    unsigned hash = 0;
    int stack[deepest];
    int depth = 0;
    stack[depth++] = 1;
    while (depth > 0) {
      const int index = stack[--depth];
      const Node& node = tree[index];
      if (query < node.low || query > node.high) continue;
      hash = visited(hash, query, node.value);
      if (is_inner(node, index) && depth + 2 <= deepest) {
        stack[depth++] = node.child;
        stack[depth++] = node.child + 1;
      }
    }
    hashes(i) = hash;
  });
}

// Lanes disagree on which child comes first, and some leave early.
[[device]] void pop_at_bottom(Hashes hashes, In queries, InputBytes<B> bytes) {
  const auto* tree = records_in<const Node>(bytes);
  vcc::parallel_for(hashes.extent(N), [&](Index i) {
    const int query = queries(i);
    unsigned hash = 0;
    int stack[deepest];
    int depth = 0;
    int index = 1;
    while (true) {
      const Node& node = tree[index];
      if (query >= node.low && query <= node.high) {
        hash = visited(hash, query, node.value);
        if (hash % 64 == 0) break;
        if (is_inner(node, index) && depth < deepest) {
          stack[depth++] = node.child + (query & 1);
          index = node.child + 1 - (query & 1);
          continue;
        }
      }
      if (depth == 0) break;
      index = stack[--depth];
    }
    hashes(i) = hash;
  });
}

// The rows of an image, so that a vector may hold a square of pixels.
[[device]] void pop_by_pointer(Hashes hashes, In queries, InputBytes<B> bytes, Index columns) {
  const auto* tree = records_in<const Node>(bytes);
  vcc::parallel_for(hashes.extent(N) / columns, columns, [&](Index y, Index x) {
    const int query = queries(y * columns + x);
    unsigned hash = 0;
    int stack[deepest];
    int* top = stack;
    *top++ = 1;
    while (top != stack) {
      const int index = *--top;
      const Node& node = tree[index];
      if (query < node.low || query > node.high) continue;
      hash = visited(hash, query, node.value);
      if (is_inner(node, index) && top < stack + deepest - 1) {
        *top++ = node.child;
        *top++ = node.child + 1;
      }
    }
    hashes(y * columns + x) = hash;
  });
}

// For lanes that all agree, that mostly agree, and that do not. Some of the last miss the root.
std::vector<Ints> query_sets(Index count) {
  return {Ints(count, 500), tabulate<int>(count, [](Index i) { return 300 + i / 3 % 700; }),
          hashed_cells<int>(count, 1200)};
}

TEST_CASE("each lane of a walk with a stack visits its own nodes, in its own order") {
  const std::vector<Node> tree = make_tree();
  for (const Index n : lane_counts) {
    for (const Ints& queries : query_sets(n)) {
      INFO(n, " queries from ", queries.front());
      check_as_original<pop_at_top>(std::vector<unsigned>(n), queries, tree);
      check_as_original<pop_at_bottom>(std::vector<unsigned>(n), queries, tree);
    }
  }
}

TEST_CASE("a walk whose stack's top is a pointer covers an image of any shape") {
  const std::vector<Node> tree = make_tree();
  for (const Index rows : {1, 4, 19}) {
    for (const Index columns : {1, 3, 16, 67}) {
      INFO(rows, " x ", columns);
      // Less than a row is left over, and stays as it is.
      const Index count = rows * columns + columns - 1;
      for (const Ints& queries : query_sets(count))
        check_as_original<pop_by_pointer>(std::vector<unsigned>(count, 7), queries, tree, columns);
    }
  }
}

[[device]] void visit_cells(Hashes hashes, In homes, Input<int, B> starts, Input<int, C> items) {
  vcc::parallel_for(hashes.extent(N), [&](Index i) {
    const int home = homes(i);
    unsigned hash = hashes(i);
    for (int cell = home; cell < home + 3; ++cell)
      for (int j = starts(cell); j < starts(cell + 1); ++j)
        if (j != i) hash = visited(hash, static_cast<int>(i), items(j));
    hashes(i) = hash;
  });
}

TEST_CASE("each lane of a cell list visits its own ranges, empty ones too") {
  constexpr int count = 50;
  Ints starts{0};
  for (int cell = 0; cell < count + 2; ++cell) starts.push_back(starts.back() + std::max(hashed(cell, 14) - 5, 0));
  const Ints items = hashed_cells<int>(starts.back(), 1000);
  for (const Index n : lane_counts) {
    CAPTURE(n);
    const Ints sorted = tabulate<int>(n, [](Index i) { return i / 11 % count; });
    check_as_original<visit_cells>(counting<unsigned>(n), sorted, starts, items);
    check_as_original<visit_cells>(counting<unsigned>(n), hashed_cells<int>(n, count), starts, items);
  }
}

// Of values from 0 to 99, these keep none, few, about half, most and all.
constexpr int limits[] = {0, 3, 50, 97, 100};
constexpr int untouched = -7;

Ints positions_where(const Ints& values, auto is_kept) {
  Ints kept;
  for (int i = 0; i < std::ssize(values); ++i)
    if (is_kept(values[i])) kept.push_back(i);
  return kept;
}

// The list, and then cells that nothing may write.
template <class T>
std::vector<T> padded(const Ints& list, Index size) {
  return tabulate<T>(size, [&](Index i) { return i < std::ssize(list) ? list[i] : untouched; });
}

[[device]] std::tuple<int, Index> fill_two_lists(Out low, View<std::int64_t, m<N>> high, In x, int limit) {
  int low_count = 0;
  Index high_count = 0;
  for (int i = 0; i < x.extent(A); ++i) {
    const int value = x(i);
    if (value < limit) {
      low(low_count++) = i;
    } else if (value % 8 != 0) {
      high(high_count++) = i;
    }
  }
  return {low_count, high_count};
}

TEST_CASE("a plain loop appends to two lists in order, and writes nothing past their ends") {
  vcc::Context ctx;
  for (const Index n : lane_counts) {
    const Ints x = hashed_cells<int>(n, 100);
    for (const int limit : limits) {
      INFO(n, " values below ", limit);
      const Ints lows = positions_where(x, [&](int value) { return value < limit; });
      const Ints highs = positions_where(x, [&](int value) { return value >= limit && value % 8 != 0; });
      auto low = upload(ctx, padded<int>({}, n + 67));
      auto high = upload(ctx, padded<std::int64_t>({}, n + 67));
      CHECK(launch<fill_two_lists>(low, high, along<A>(ctx, x), limit).get() ==
            std::tuple{std::ssize(lows), std::ssize(highs)});
      CHECK(cells(low) == padded<int>(lows, n + 67));
      CHECK(cells(high) == padded<std::int64_t>(highs, n + 67));
    }
  }
}

[[device]] void list_places(Out list, In x) {
  const Index count = x.extent(A) / 2;
  int length = 0;
  for (Index i = 0; i < count; ++i) {
    if (visited(0, x(i), 1) % 2 == 0) continue;
    int value = length;
    if (x(i) > 40) value = x(i + count);
    list(length++) = value;
  }
}

TEST_CASE("what is appended may be the list's own length") {
  check_as_original<list_places>(Ints(300), hashed_cells<int>(600, 100));
}

[[device]] void list_by_ticket(Out list, View<int, m<>> count, In x, int limit) {
  vcc::parallel_for(x.extent(A), [&](Index i) {
    if (x(i) < limit) list(vcc::atomic_add(count(), 1)) = static_cast<int>(i);
  });
}

TEST_CASE("an atomic counter appends each value once, and nothing past the end") {
  vcc::Context ctx;
  for (const Index n : {1, 15, 131, 100'003}) {
    const Ints x = hashed_cells<int>(n, 100);
    for (const int limit : limits) {
      INFO(n, " values below ", limit);
      // The list has three cells already.
      Ints expected = positions_where(x, [&](int value) { return value < limit; });
      expected.insert(expected.begin(), {-3, -2, -1});
      auto list = upload(ctx, padded<int>({-3, -2, -1}, n + 67));
      auto count = HostTensor<int, m<>>::from_vector({3}).to_hbm(ctx);
      launch<list_by_ticket>(list, count, along<A>(ctx, x), limit);
      REQUIRE(cells(count).at(0) == std::ssize(expected));
      Ints found = cells(list);
      std::sort(found.begin() + 3, found.begin() + std::ssize(expected));
      CHECK(found == padded<int>(expected, n + 67));
    }
  }
}

}  // namespace walks
