// The language model sample.
#include <nlohmann/json.hpp>

#include <set>

#include "harness/checks.hpp"
#include "samples/built_sample.hpp"
#include "samples/tiny_model.hpp"

namespace vcc::test {
namespace {

std::string program() {
  static const Project project;
  if (!project.has("build")) build_sample(project, "gpt2", "-DGPT2_TARGETS=native,hexagon,opencl");
  return shell_quoted((project.path() / "build/gpt2").string());
}

std::vector<int> numbers(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<int>(stream), {}};
}

struct Tiny : Project {
  Tiny() : Project("a tiny model") { write_tiny_model(*this); }

  static std::string command(const std::string& options, const std::string& before = "") {
    return cat("VCC_FALLBACK=error ", before, ' ', program(), " --model . ", options);
  }
  std::vector<int> generate(const std::string& before = "", const std::string& options = "") const {
    return numbers(must(command("--prompt 'A prompt of the tiny model' --tokens 16 --ids " + options, before)).out);
  }
  std::vector<int> encode(const std::string& text) const {
    return numbers(must(command("--tokens 0 --ids --prompt " + shell_quoted(text))).out);
  }
  std::string refusal(const std::string& options = "--prompt the", int status = 1) const {
    const Outcome outcome = run(command(options));
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    return outcome.err;
  }
};

const fs::path pocl = VCC_POCL;

TEST_CASE_FIXTURE(Tiny, "every device generates what the original bodies do") {
  const std::vector<int> expected = generate("VCC_DEVICE=cpu");
  REQUIRE(expected.size() == 23 + 16);
  CHECK(std::set(expected.end() - 16, expected.end()).size() > 4);

  std::vector<std::string> devices{"VCC_DEVICE=native", "VCC_CPU_LEVEL=x86-64-v2"};
  if (is_installed("qemu-hexagon")) devices.emplace_back("VCC_DEVICE=hexagon");
  if (fs::exists(pocl))
    devices.push_back(cat("VCC_DEVICE=opencl ", shell_quoted(VCC_SOURCE_FOLDER "/tests/harness/with_opencl.sh"), ' ',
                          shell_quoted(pocl.string())));
  if (devices.size() < 4) MESSAGE("skipped hexagon or opencl, which need qemu-hexagon and PoCL");
  for (const std::string& device : devices) {
    CAPTURE(device);
    CHECK(generate(device) == expected);
    CHECK(generate(device, "--bf16") == expected);
  }
}

TEST_CASE_FIXTURE(Tiny, "a token from the cache of keys and values is the one that the whole prompt gives") {
  const auto next = [&](const std::string& prompt, int tokens) {
    return numbers(must(command(cat("--ids --tokens ", tokens, " --prompt ", shell_quoted(prompt)))).out);
  };
  int compared = 0;
  for (const std::string prompt : {"1", "12", "123", "1234567890123", "12345678901234", "123456789012345", "99", "7"}) {
    const std::vector<int> two = next(prompt, 2);
    const int first = two[two.size() - 2];
    if (first < 1 || first > 127) continue;
    CHECK(next(prompt + static_cast<char>(first), 1) == two);
    ++compared;
  }
  CHECK(compared > 0);
}

TEST_CASE_FIXTURE(Tiny, "weights may be stored in 16 bits, and under either name") {
  const std::vector<int> expected = generate();
  for (const char* type : {"F16", "BF16"}) {
    write_tiny_model(*this, type, "transformer.");
    CHECK(generate() == expected);
  }
}

TEST_CASE_FIXTURE(Tiny, "after --warmup the same command runs frozen") {
  CHECK(run(command("--prompt the", "VCC_TUNE=frozen")).err == Mentions{"no stored choice"});
  CHECK(must(command("--prompt 'A prompt of the tiny model' --tokens 16 --warmup")).all().empty());
  CHECK(generate("VCC_TUNE=frozen") == generate("VCC_DEVICE=cpu"));
}

TEST_CASE_FIXTURE(Tiny, "text becomes tokens, from either form of the tokenizer's files") {
  const auto check = [&] {
    CHECK(encode("the  the aaa's") == std::vector{token_the, 32, token_space_the, 32, token_aa, 97, 39, 115});
    CHECK(encode("é\n<|endoftext|>th") == std::vector{0xc3, 0xa9, 10, token_end, token_th});
    CHECK(encode("") == std::vector{token_end});
  };
  check();
  must("sed -i -e 's/$/\\r/' -e '1s/^/\\xef\\xbb\\xbf/' merges.txt vocab.json config.json");
  check();
  combine_tokenizer(*this);
  check();
}

TEST_CASE_FIXTURE(Tiny, "the text is the prompt and valid UTF-8, and ends with the model's last token") {
  const std::string text = must(command("--prompt='café' --tokens 40")).out;
  CHECK(text.starts_with("café"));
  CHECK_NOTHROW(nlohmann::json(text).dump());

  const std::vector<int> all = generate();
  edit("config.json", R"("eos_token_id":null)", cat(R"("eos_token_id":)", all[23]));
  CHECK(generate() == std::vector(all.begin(), all.begin() + 24));
  write("generation_config.json", R"({"eos_token_id":null})");
  CHECK(generate() == all);
  write("generation_config.json", cat(R"({"eos_token_id":[999,)", all[23], "]}"));
  CHECK(generate() == std::vector(all.begin(), all.begin() + 24));
}

TEST_CASE_FIXTURE(Tiny, "a tokenizer that would change the prompt is refused") {
  const auto with = [&](const char* key, const std::string& value) {
    write_tiny_model(*this);
    combine_tokenizer(*this);
    auto json = nlohmann::json::parse(read("tokenizer.json"));
    json[nlohmann::json::json_pointer(key)] = nlohmann::json::parse(value);
    write("tokenizer.json", json.dump());
  };
  with("/pre_tokenizer/add_prefix_space", "true");
  CHECK(refusal() == Mentions{"tokenizer.json", "add_prefix_space"});
  with("/added_tokens/0/lstrip", "true");
  CHECK(refusal() == Mentions{"lstrip"});
  with(
      "/post_processor",
      R"({"type":"Sequence","processors":[{"type":"TemplateProcessing","single":[{"SpecialToken":{}},{"Sequence":{}}]}]})");
  CHECK(refusal() == Mentions{"post_processor"});
  with("/post_processor", R"({"type":"TemplateProcessing","single":[{"Sequence":{}}]})");
  CHECK(encode("the") == std::vector{token_the});
  write("tokenizer_config.json", R"({"add_bos_token":true})");
  CHECK(refusal() == Mentions{"tokenizer_config.json", "add_bos_token"});
}

TEST_CASE_FIXTURE(Tiny, "only what Unicode calls space ends a word") {
  // A merge of '!' with the first byte of U+180E and of U+1680 shows whether they share a word.
  edit("vocab.json", R"("aa")", R"("!á")");
  edit("merges.txt", "a a", "! á");
  CHECK(encode("!\u180e") == std::vector{token_aa, 0xa0, 0x8e});
  CHECK(encode("!\u1680") == std::vector{33, 0xe1, 0x9a, 0x80});
}

TEST_CASE_FIXTURE(Tiny, "a missing or damaged file is named") {
  for (const char* file : {"config.json", "model.safetensors", "vocab.json", "merges.txt"}) {
    const std::string whole = read(file);
    for (const std::string& content : {whole.substr(0, whole.size() / 2 + 2), std::string(), std::string("<html>")}) {
      write(file, content);
      CHECK(refusal() == Mentions{file});
    }
    write(file, "version https://git-lfs.github.com/spec/v1\n");
    CHECK(refusal() == Mentions{file, "Git LFS"});
    must(cat("rm ", file));
    CHECK(refusal() == Mentions{file, "No such file"});
    write(file, whole);
  }
}

TEST_CASE_FIXTURE(Tiny, "a model that does not add up is refused") {
  const auto after = [&](const char* file, const std::string& from, const std::string& to) {
    write_tiny_model(*this);
    edit(file, from, to);
    return refusal();
  };
  CHECK(after("config.json", R"("n_layer":2)", R"("n_layer":3)") == Mentions{"no tensor 'h.2."});
  CHECK(after("config.json", R"("n_embd":42)", R"("n_embd":45)") == Mentions{"[261,42]", "[261,45]"});
  CHECK(after("config.json", R"("n_head":3)", R"("n_head":0)") == Mentions{"n_head is 0"});
  CHECK(after("config.json", R"("n_head":3)", R"("n_head":"3")") == Mentions{"n_head cannot be"});
  CHECK(after("config.json", "gpt2", "llama") == Mentions{"'llama'"});
  CHECK(after("model.safetensors", "F32", "I32") == Mentions{"I32"});

  write_tiny_model(*this);
  const std::string weights = read("model.safetensors");
  write("model.safetensors", weights.substr(0, weights.size() - 4) + "\xff\xff\xff\xff");
  CHECK(run(command("--prompt the")).err == Mentions{"weights are damaged"});
}

TEST_CASE_FIXTURE(Tiny, "a bad command is refused") {
  CHECK(refusal("--prompt the --tokens 65") == Mentions{"room for 64"});
  CHECK(refusal("--prompt '\xff'") == Mentions{"UTF-8"});
  CHECK(refusal("--prompt the --tokens -1", 2) == Mentions{"--tokens", "'-1'"});
  CHECK(refusal("--prompt", 2) == Mentions{"needs a value"});
  CHECK(refusal("--promt the", 2) == Mentions{"--promt"});
}

// samples/gpt2/fetch.sh build/distilgpt2
const fs::path distilgpt2 = VCC_BUILD_FOLDER "/distilgpt2";

TEST_CASE("distilgpt2 gives the tokens of the transformers library" * doctest::skip(!fs::exists(distilgpt2))) {
  const auto expected = nlohmann::json::parse(*read_file(VCC_SOURCE_FOLDER "/samples/gpt2/expected.json"));
  REQUIRE(expected.at("cases").size() == 5);
  const Project project;
  for (const auto& item : expected.at("cases")) {
    const std::string command =
        cat("VCC_FALLBACK=error ", program(), " --model ", shell_quoted(distilgpt2.string()), " --tokens ",
            expected.at("tokens"), " --prompt ", shell_quoted(item.at("prompt").get<std::string>()));
    CHECK(numbers(project.must(command + " --ids").out) == item.at("ids").get<std::vector<int>>());
    CHECK(project.must(command).out == item.at("text").get<std::string>() + '\n');
  }
}

}  // namespace
}  // namespace vcc::test
