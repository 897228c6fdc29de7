// A GPT-2 with made-up weights, whose sizes fill no vector and no tile.
#pragma once

#include "harness/project.hpp"

namespace vcc::test {

// Tokens 0 to 255 are the bytes, in their order. These follow.
inline constexpr int token_th = 256, token_the = 257, token_space_the = 258, token_aa = 259, token_end = 260;

// Writes config.json, model.safetensors, vocab.json and merges.txt. The weights are the same in every type: F32, F16
// or BF16.
void write_tiny_model(const Project& project, const std::string& type = "F32", const std::string& prefix = "");

// Writes tokenizer.json, in place of the last two.
void combine_tokenizer(const Project& project);

}  // namespace vcc::test
