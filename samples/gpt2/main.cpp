// Generates text with a model of the GPT-2 family.
#include <chrono>
#include <cstdio>
#include <iostream>
#include <optional>

#include "model.hpp"
#include "options.hpp"
#include "tokenizer.hpp"

namespace gpt2 {
namespace {

class Stopwatch {
 public:
  // Milliseconds since the last call.
  double lap() {
    const auto start = std::exchange(start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(start_ - start).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

std::vector<int> encode_prompt(const Options& options, const Config& config, const Tokenizer& tokenizer) {
  std::vector<int> prompt = tokenizer.encode(options.prompt);
  if (prompt.empty() && config.first_token < 0)
    throw std::runtime_error("the prompt is empty, and config.json has no bos_token_id to start from");
  if (prompt.empty()) prompt.push_back(config.first_token);
  for (const int token : prompt)
    if (token < 0 || token >= config.words)
      throw std::runtime_error("the prompt has the token " + std::to_string(token) + ", which the model lacks");
  // The last token is never read back in.
  if (std::ssize(prompt) + options.tokens - 1 > config.positions)
    throw std::runtime_error("the model has room for " + std::to_string(config.positions) + " tokens, not for " +
                             std::to_string(prompt.size()) + " of the prompt and " + std::to_string(options.tokens) +
                             " more");
  return prompt;
}

template <class Weight>
void generate(const Options& options) {
  Stopwatch stopwatch;
  const Config config = Config::read(options.model);
  const Tokenizer tokenizer(options.model);
  const std::vector<int> prompt = encode_prompt(options, config, tokenizer);
  Checkpoint checkpoint(options.model);
  vcc::Context ctx;
  Model<Weight> model(ctx, config, checkpoint, std::ssize(prompt) + options.tokens);
  ctx.sync();
  if (options.time) std::fprintf(stderr, "load: %.2f ms\n", stopwatch.lap());

  std::optional<vcc::DryRun> dry;
  if (options.warmup) dry.emplace();
  std::ostream out(options.warmup ? nullptr : std::cout.rdbuf());
  for (int round = 0; round < options.repeat; ++round) {
    for (std::size_t i = 0; options.ids && i < prompt.size(); ++i) out << (i == 0 ? "" : " ") << prompt[i];
    if (!options.ids) out << options.prompt << std::flush;

    std::vector<int> step = prompt;
    std::string bytes;
    double first = 0;
    int made = 0;
    stopwatch.lap();
    for (Index seen = 0; made < options.tokens;) {
      const int token = model.next(step, seen);
      if (made++ == 0) first = stopwatch.lap();
      seen += std::ssize(std::exchange(step, {token}));
      if (options.ids) out << ' ' << token;
      // The tokens of a dry run are all 0.
      if (config.last_tokens.contains(token) && !options.warmup) break;
      if (!options.ids) out << take_text(bytes += tokenizer.decode(token), false) << std::flush;
    }
    out << take_text(bytes, true) << '\n' << std::flush;
    if (options.time)
      std::fprintf(stderr, "prompt: %zu tokens in %.2f ms; then %d tokens in %.2f ms\n", prompt.size(), first,
                   std::max(made - 1, 0), stopwatch.lap());
  }
  if (!options.warmup && !out) throw std::runtime_error("cannot write to standard output");
}

}  // namespace
}  // namespace gpt2

int main(int argc, char** argv) try {
  const auto options = gpt2::Options::parse({argv + 1, argv + argc});
  if (options.help) {
    std::cout << gpt2::usage;
  } else if (options.bf16) {
    gpt2::generate<vcc::bf16>(options);
  } else {
    gpt2::generate<float>(options);
  }
} catch (const gpt2::UsageError& error) {
  std::cerr << "gpt2: error: " << error.what() << '\n' << gpt2::usage;
  return 2;
} catch (const std::exception& error) {
  std::cerr << "gpt2: error: " << error.what() << '\n';
  return 1;
}
