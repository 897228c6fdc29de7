// GPT-2's weights on a device, and the launches of one step.
#pragma once

#include <string>
#include <vector>

#include "checkpoint.hpp"
#include "config.hpp"
#include "kernels.hpp"

namespace gpt2 {

inline constexpr vcc::Axis<"Role", 3> Role;  // query, key and value

template <class Weight>
class Model {
 public:
  // `capacity` is the most tokens that it will see.
  Model(vcc::Context& ctx, const Config& config, Checkpoint& file, Index capacity)
      : ctx_(ctx),
        config_(config),
        words_(file.read<Weight, m<Word, Dim>>("wte.weight", Word(config.words), Dim(config.width)).to_hbm(ctx)),
        positions_(file.read<float, Rows>("wpe.weight", Token(config.positions), Dim(config.width)).to_hbm(ctx)),
        last_norm_(load_norm(file, "ln_f")),
        output_(load_output(file)) {
    const Index width = config.width;
    const auto cache = [&] {
      return ctx.alloc<float, Cached>(Head(config.heads), Seen(capacity), Feature(width / config.heads));
    };
    for (Index i = 0; i < config.layers; ++i) {
      const std::string name = "h." + std::to_string(i);
      const auto features = static_cast<float>(config.scales_by_features ? width / config.heads : 1);
      const float depth = config.scales_by_layer ? static_cast<float>(i + 1) : 1;
      layers_.push_back({load_norm(file, name + ".ln_1"), load_norm(file, name + ".ln_2"),
                         load_linear(file, name + ".attn.c_attn", width, 3 * width),
                         load_linear(file, name + ".attn.c_proj", width, width),
                         load_linear(file, name + ".mlp.c_fc", width, config.inner_width),
                         load_linear(file, name + ".mlp.c_proj", config.inner_width, width),
                         1 / std::sqrt(features) / depth, cache(), cache()});
    }
  }

  // The likeliest token after these, which follow `earlier` tokens that it has seen.
  int next(const std::vector<int>& tokens, Index earlier) {
    const Index count = std::ssize(tokens);
    Activations x = alloc(count, config_.width);
    vcc::launch<embed<Weight>>(vcc::HostTensor<int, m<Token>>::from_vector(tokens, Token(count)).to_hbm(ctx_), words_,
                               positions_.slice(Token, earlier, count), x);
    for (Layer& layer : layers_) {
      vcc::launch<add>(attend(layer, apply(layer.attention_norm, x), earlier + count), x);
      Activations inner = apply(layer.widen, apply(layer.mlp_norm, x));
      vcc::launch<gelu>(inner, config_.exact_gelu);
      vcc::launch<add>(apply(layer.narrow, inner), x);
    }
    const Activations logits = apply(output_, apply(last_norm_, x.slice(Token, count - 1, 1)));
    return vcc::launch<argmax>(logits.at(Token, 0).rename(Dim, Word)).get();
  }

 private:
  using Activations = vcc::HbmTensor<float, Rows>;

  struct Norm {
    View<const float, m<Dim>> scale, shift;
  };

  struct Linear {
    View<const Weight, m<Out, In>> weights;
    View<const float, m<Out>> bias;
  };

  struct Layer {
    Norm attention_norm, mlp_norm;
    Linear split, join, widen, narrow;
    float attention_scale;
    vcc::HbmTensor<float, Cached> keys, values;
  };

  Norm load_norm(Checkpoint& file, const std::string& name) {
    return {file.read<float, m<Dim>>(name + ".weight", Dim(config_.width)).to_hbm(ctx_),
            file.read<float, m<Dim>>(name + ".bias", Dim(config_.width)).to_hbm(ctx_)};
  }

  // The file has these weights the other way round. Each output's are read fastest if they lie together.
  Linear load_linear(Checkpoint& file, const std::string& name, Index inputs, Index outputs) {
    return {file.read<Weight, m<In, Out>>(name + ".weight", In(inputs), Out(outputs)).template to_hbm<m<Out, In>>(ctx_),
            file.read<float, m<Out>>(name + ".bias", Out(outputs)).to_hbm(ctx_)};
  }

  Linear load_output(Checkpoint& file) {
    auto bias = ctx_.alloc<float, m<Out>>(Out(config_.words));
    ctx_.fill(bias, 0);
    if (config_.tied) return {words_.rename(Word, Out, Dim, In), bias};
    return {file.read<Weight, m<Out, In>>("lm_head.weight", Out(config_.words), In(config_.width)).to_hbm(ctx_), bias};
  }

  Activations alloc(Index tokens, Index width) { return ctx_.alloc<float, Rows>(Token(tokens), Dim(width)); }

  Activations apply(const Norm& norm, View<const float, Rows> x) {
    Activations y = alloc(x.extent(Token), x.extent(Dim));
    vcc::launch<layer_norm>(x, norm.scale, norm.shift, config_.epsilon, y);
    return y;
  }

  Activations apply(const Linear& layer, View<const float, Rows> x) {
    Activations y = alloc(x.extent(Token), layer.bias.extent(Out));
    vcc::launch<linear<Weight>>(x.rename(Dim, In), layer.weights, layer.bias, y.rename(Dim, Out));
    return y;
  }

  Activations attend(Layer& layer, View<const float, Rows> x, Index seen) {
    const auto heads = Head(config_.heads);
    const auto features = Feature(config_.width / config_.heads);
    const auto split = apply(layer.split, x).template as<m<Token, Role, Head, Feature>>(heads, features);
    const auto keys = layer.keys.slice(Seen, 0, seen);
    const auto values = layer.values.slice(Seen, 0, seen);
    vcc::launch<remember>(split.at(Role, 1), keys);
    vcc::launch<remember>(split.at(Role, 2), values);
    Activations y = alloc(x.extent(Token), config_.width);
    vcc::launch<attention>(ctx_, split.at(Role, 0), keys, values, layer.attention_scale, y.as<ByHead>(heads, features));
    return apply(layer.join, y);
  }

  vcc::Context& ctx_;
  Config config_;
  View<const Weight, m<Word, Dim>> words_;
  View<const float, Rows> positions_;
  Norm last_norm_;
  Linear output_;
  std::vector<Layer> layers_;
};

}  // namespace gpt2
