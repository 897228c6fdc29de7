// The command line.
#pragma once

#include <span>
#include <stdexcept>
#include <string>

namespace gpt2 {

inline constexpr const char* usage = R"(usage: gpt2 --model DIR --prompt TEXT [options]
Prints the prompt and its greedy continuation.

  --model DIR    a folder with config.json, model.safetensors and the tokenizer's files
  --prompt TEXT  in UTF-8
  --tokens N     how many tokens to generate, unless the text ends first (default 32)
  --bf16         keep the weights as bf16
  --warmup       tune for this command in a dry run, and print no text
  --ids          print the numbers of the tokens, the prompt's too, in place of text
  --time         report times on standard error
  --repeat N     generate N times, for steadier times
)";

struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Options {
  std::string model;
  std::string prompt;
  int tokens = 32;
  int repeat = 1;
  bool bf16 = false;
  bool warmup = false;
  bool ids = false;
  bool time = false;
  bool help = false;

  static Options parse(std::span<char*> words);
};

}  // namespace gpt2
