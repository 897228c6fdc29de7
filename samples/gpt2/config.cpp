#include "config.hpp"

#include <algorithm>

namespace gpt2 {
namespace {

constexpr vcc::Index largest_size = 1 << 24;
constexpr int end_of_text = 50256;

// A key that is absent or null has the value that the transformers library gives it.
template <class T>
T setting(const Json& json, const std::string& key, T usual) try {
  return json.contains(key) && !json[key].is_null() ? json[key].get<T>() : usual;
} catch (const Json::exception&) {
  throw std::runtime_error(key + " cannot be " + json[key].dump());
}

vcc::Index size(const Json& json, const std::string& key, vcc::Index usual) {
  const vcc::Index value = setting(json, key, usual);
  if (value < 1 || value > largest_size)
    throw std::runtime_error(key + " is " + std::to_string(value) + ", not from 1 to " + std::to_string(largest_size));
  return value;
}

// Here null means none.
std::set<int> tokens(const Json& json, const std::string& key, const std::set<int>& usual) {
  if (!json.contains(key)) return usual;
  return json[key].is_number() ? std::set{setting(json, key, 0)} : setting(json, key, std::set<int>());
}

Config parse(const Json& json) {
  if (!json.is_object()) throw std::runtime_error("it holds no JSON object");
  if (const auto type = setting<std::string>(json, "model_type", "gpt2"); type != "gpt2")
    throw std::runtime_error("the model's type is '" + type + "', and only 'gpt2' is supported");
  const auto activation = setting<std::string>(json, "activation_function", "gelu_new");
  if (std::ranges::count(std::array{"gelu", "gelu_new", "gelu_fast", "gelu_pytorch_tanh"}, activation) == 0)
    throw std::runtime_error("the activation is '" + activation + "', and only GELU is supported");

  const vcc::Index width = size(json, "n_embd", 768);
  Config config{.words = size(json, "vocab_size", 50257),
                .positions = size(json, "n_positions", 1024),
                .layers = size(json, "n_layer", 12),
                .heads = size(json, "n_head", 12),
                .width = width,
                .inner_width = size(json, "n_inner", 4 * width),
                .epsilon = setting(json, "layer_norm_epsilon", 1e-5F),
                .exact_gelu = activation == "gelu",
                .scales_by_features = setting(json, "scale_attn_weights", true),
                .scales_by_layer = setting(json, "scale_attn_by_inverse_layer_idx", false),
                .tied = setting(json, "tie_word_embeddings", true),
                .first_token = setting(json, "bos_token_id", json.contains("bos_token_id") ? -1 : end_of_text),
                .last_tokens = tokens(json, "eos_token_id", {end_of_text})};
  if (config.width % config.heads != 0) throw std::runtime_error("n_head does not divide n_embd");
  return config;
}

}  // namespace

Config Config::read(const Path& folder) {
  const Path file = folder / "config.json";
  Config config = reading(file, [&] { return parse(Json::parse(read_text(file))); });
  if (const Path more = folder / "generation_config.json"; std::filesystem::exists(more))
    reading(more,
            [&] { config.last_tokens = tokens(Json::parse(read_text(more)), "eos_token_id", config.last_tokens); });
  return config;
}

}  // namespace gpt2
