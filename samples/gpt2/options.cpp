#include "options.hpp"

#include <charconv>
#include <map>
#include <set>
#include <variant>

namespace gpt2 {
namespace {

int parse_count(const std::string& option, const std::string& text) {
  int count = 0;
  const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (code != std::errc() || end != text.data() + text.size() || count < 0)
    throw UsageError(option + " takes a count, not '" + text + "'");
  return count;
}

}  // namespace

Options Options::parse(std::span<char*> words) {
  Options options;
  const std::map<std::string, std::variant<bool*, int*, std::string*>> known{
      {"--model", &options.model},   {"--prompt", &options.prompt}, {"--tokens", &options.tokens},
      {"--repeat", &options.repeat}, {"--bf16", &options.bf16},     {"--warmup", &options.warmup},
      {"--ids", &options.ids},       {"--time", &options.time},     {"--help", &options.help}};
  std::set<std::string> given;
  for (auto next = words.begin(); next != words.end();) {
    const std::string word = *next++;
    const std::string name = word.substr(0, word.find('='));
    if (!known.contains(name)) throw UsageError("there is no option '" + name + "'");
    given.insert(name);
    const auto& target = known.at(name);
    if (bool* const* flag = std::get_if<bool*>(&target)) {
      if (word != name) throw UsageError(name + " takes no value");
      **flag = true;
      continue;
    }
    if (word == name && next == words.end()) throw UsageError(name + " needs a value");
    const std::string value = word == name ? *next++ : word.substr(name.size() + 1);
    if (int* const* count = std::get_if<int*>(&target)) {
      **count = parse_count(name, value);
    } else {
      *std::get<std::string*>(target) = value;
    }
  }
  if (!options.help && !given.contains("--model")) throw UsageError("--model is missing");
  if (!options.help && !options.warmup && !given.contains("--prompt")) throw UsageError("--prompt is missing");
  return options;
}

}  // namespace gpt2
