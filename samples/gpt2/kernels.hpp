// Every tensor operation of GPT-2. `Weight` is float or vcc::bf16; activations and sums are always float.
#pragma once

#include <vcc/vcc.hpp>

#include <cmath>
#include <numbers>

namespace gpt2 {

using vcc::Index, vcc::View, vcc::m;

inline constexpr vcc::Axis<"Token"> Token;  // those of this step: the whole prompt, and then one at a time
inline constexpr vcc::Axis<"Seen"> Seen;    // all the tokens so far, this step's last
inline constexpr vcc::Axis<"Word"> Word;
inline constexpr vcc::Axis<"Dim"> Dim;
inline constexpr vcc::Axis<"In"> In;
inline constexpr vcc::Axis<"Out"> Out;
inline constexpr vcc::Axis<"Head"> Head;
inline constexpr vcc::Axis<"Feature"> Feature;

using Rows = m<Token, Dim>;
using ByHead = m<Token, Head, Feature>;
using Cached = m<Head, Seen, Feature>;

template <class Weight>
[[device]] void embed(View<const int, m<Token>> tokens, View<const Weight, m<Word, Dim>> words,
                      View<const float, Rows> positions, View<float, Rows> x) {
  vcc::parallel_for(x.extent(Token), x.extent(Dim),
                    [&](Index t, Index d) { x(t, d) = words(tokens(t), d) + positions(t, d); });
}

[[device]] inline void layer_norm(View<const float, Rows> x, View<const float, m<Dim>> scale,
                                  View<const float, m<Dim>> shift, float epsilon, View<float, Rows> y) {
  const Index width = x.extent(Dim);
  vcc::parallel_for(x.extent(Token), [&](Index t) {
    const float mean = vcc::reduce_sum(width, [&](Index d) { return x(t, d); }) / static_cast<float>(width);
    const float squares = vcc::reduce_sum(width, [&](Index d) { return (x(t, d) - mean) * (x(t, d) - mean); });
    const float factor = 1 / std::sqrt(squares / static_cast<float>(width) + epsilon);
    vcc::parallel_for(width, [&](Index d) { y(t, d) = (x(t, d) - mean) * factor * scale(d) + shift(d); });
  });
}

template <class Weight>
[[device]] void linear(View<const float, m<Token, In>> x, View<const Weight, m<Out, In>> weights,
                       View<const float, m<Out>> bias, View<float, m<Token, Out>> y) {
  vcc::parallel_for(y.extent(Token), y.extent(Out), [&](Index t, Index o) {
    y(t, o) = bias(o) + vcc::reduce_sum(x.extent(In), [&](Index i) { return x(t, i) * weights(o, i); });
  });
}

[[device]] inline void add(View<const float, Rows> change, View<float, Rows> x) {
  vcc::parallel_for(x.extent(Token), x.extent(Dim), [&](Index t, Index d) { x(t, d) += change(t, d); });
}

// Most models were trained with the approximation by tanh.
[[device]] inline void gelu(View<float, Rows> x, bool exact) {
  constexpr float root_of_2_over_pi = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  vcc::parallel_for(x.extent(Token), x.extent(Dim), [&](Index t, Index d) {
    const float v = x(t, d);
    const float step =
        exact ? std::erf(v / std::numbers::sqrt2_v<float>) : std::tanh(root_of_2_over_pi * (v + 0.044715F * v * v * v));
    x(t, d) = 0.5F * v * (1 + step);
  });
}

// Puts this step's keys, or its values, at the end of their cache.
[[device]] inline void remember(View<const float, ByHead> fresh, View<float, Cached> cache) {
  const Index earlier = cache.extent(Seen) - fresh.extent(Token);
  vcc::parallel_for(fresh.extent(Token), fresh.extent(Head), fresh.extent(Feature),
                    [&](Index t, Index h, Index f) { cache(h, earlier + t, f) = fresh(t, h, f); });
}

[[device]] inline void attention(vcc::Context& ctx, View<const float, ByHead> queries, View<const float, Cached> keys,
                                 View<const float, Cached> values, float scale, View<float, ByHead> y) {
  const Index heads = y.extent(Head), tokens = y.extent(Token), features = y.extent(Feature), seen = keys.extent(Seen);
  auto scratch = ctx.alloc<float, m<Head, Token, Seen>>(Head(heads), Token(tokens), Seen(seen));
  const auto scores = scratch.view();

  vcc::parallel_for(heads, tokens, seen, [&](Index h, Index t, Index s) {
    scores(h, t, s) = scale * vcc::reduce_sum(features, [&](Index f) { return queries(t, h, f) * keys(h, s, f); });
  });
  // A softmax over the token itself and those before it.
  vcc::parallel_for(heads, tokens, [&](Index h, Index t) {
    const Index visible = seen - tokens + t + 1;
    const float top = vcc::reduce_max(visible, [&](Index s) { return scores(h, t, s); });
    vcc::parallel_for(visible, [&](Index s) { scores(h, t, s) = std::exp(scores(h, t, s) - top); });
    const float share = 1 / vcc::reduce_sum(visible, [&](Index s) { return scores(h, t, s); });
    vcc::parallel_for(seen, [&](Index s) { scores(h, t, s) = s < visible ? scores(h, t, s) * share : 0; });
  });
  vcc::parallel_for(heads, tokens, features, [&](Index h, Index t, Index f) {
    y(t, h, f) = vcc::reduce_sum(seen, [&](Index s) { return scores(h, t, s) * values(h, s, f); });
  });
}

// The first of the largest.
[[device]] inline int argmax(View<const float, m<Word>> logits) {
  const Index words = logits.extent(Word);
  const float top = vcc::reduce_max(words, [&](Index w) { return logits(w); });
  vcc::require(!std::isnan(top), "the model's output is not a number, so its weights are damaged");
  return vcc::reduce_min(words, [&](Index w) { return static_cast<int>(logits(w) == top ? w : words); });
}

}  // namespace gpt2
