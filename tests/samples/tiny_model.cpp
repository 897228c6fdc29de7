#include "samples/tiny_model.hpp"

#include <nlohmann/json.hpp>
#include <vcc/half.hpp>

#include <random>

#include "support/text.hpp"

namespace vcc::test {
namespace {

using Json = nlohmann::json;

constexpr int words = 261, positions = 64, layers = 2, heads = 3, width = 42, inner_width = 101;

const std::vector<std::string> merges{"t h", "th e", "Ġ the", "a a"};

Json vocabulary() {
  Json all{{"th", token_th}, {"the", token_the}, {"Ġthe", token_space_the}, {"aa", token_aa}};
  all["<|endoftext|>"] = token_end;
  for (int byte = 0; byte < 256; ++byte) {
    const int code = byte <= 32 ? 256 + byte : byte >= 127 && byte <= 160 ? 162 + byte : byte == 173 ? 323 : byte;
    all[Json::parse(cat("\"\\u", std::hex, 0x10000 + code, '"').erase(3, 1)).get<std::string>()] = byte;
  }
  return all;
}

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string checkpoint(const std::string& type, const std::string& prefix) {
  Json header{{"__metadata__", {{"format", "pt"}}}};
  std::string data;
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed)
  const auto add = [&](const std::string& name, const std::vector<int>& shape, float middle = 0) {
    const std::size_t begin = data.size();
    for (int cell = 0; cell < shape.front() * (shape.size() == 2 ? shape.back() : 1); ++cell) {
      const float value = middle + static_cast<float>(static_cast<int>(random() % 65) - 32) / 64;
      data += type == "F16" ? bytes_of(f16(value)) : type == "BF16" ? bytes_of(bf16(value)) : bytes_of(value);
    }
    header[prefix + name] = {{"dtype", type}, {"shape", shape}, {"data_offsets", {begin, data.size()}}};
  };
  const auto add_norm = [&](const std::string& name) {
    add(name + ".weight", {width}, 1);
    add(name + ".bias", {width});
  };
  const auto add_linear = [&](const std::string& name, int inputs, int outputs) {
    add(name + ".weight", {inputs, outputs});
    add(name + ".bias", {outputs});
  };
  add("wte.weight", {words, width});
  add("wpe.weight", {positions, width});
  for (int i = 0; i < layers; ++i) {
    add_norm(cat("h.", i, ".ln_1"));
    add_norm(cat("h.", i, ".ln_2"));
    add_linear(cat("h.", i, ".attn.c_attn"), width, 3 * width);
    add_linear(cat("h.", i, ".attn.c_proj"), width, width);
    add_linear(cat("h.", i, ".mlp.c_fc"), width, inner_width);
    add_linear(cat("h.", i, ".mlp.c_proj"), inner_width, width);
  }
  add_norm("ln_f");
  return bytes_of(std::uint64_t{header.dump().size()}) + header.dump() + data;
}

}  // namespace

void write_tiny_model(const Project& project, const std::string& type, const std::string& prefix) {
  const Json config{{"model_type", "gpt2"},   {"vocab_size", words},       {"n_positions", positions},
                    {"n_layer", layers},      {"n_head", heads},           {"n_embd", width},
                    {"n_inner", inner_width}, {"bos_token_id", token_end}, {"eos_token_id", nullptr}};
  project.write("config.json", config.dump());
  project.write("model.safetensors", checkpoint(type, prefix));
  project.write("vocab.json", vocabulary().dump());
  project.write("merges.txt", "#version: 0.2\n" + join(merges, "\n") + "\n");
}

void combine_tokenizer(const Project& project) {
  project.must("rm vocab.json merges.txt");
  const Json combined{{"pre_tokenizer", {{"type", "ByteLevel"}}},
                      {"added_tokens", Json::array({{{"id", token_end}, {"content", "<|endoftext|>"}}})},
                      {"model", {{"vocab", vocabulary()}, {"merges", merges}}}};
  project.write("tokenizer.json", combined.dump());
}

}  // namespace vcc::test
