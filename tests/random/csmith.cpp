// Kernels from Csmith, which shares no assumptions with vcc's own generator. A program's globals become the locals of
// one iteration, and its functions become lambdas over those. The input is mixed into each number's first value, so
// lanes diverge.
//
// Csmith's programs have no undefined behaviour on any path, but need not end. So each trip of a loop burns fuel.
#include <cstdio>
#include <map>
#include <memory>
#include <regex>
#include <set>
#include <sstream>

#include <vcc/error.hpp>

#include "generator.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

using vcc::cat;

// In characters of its functions. A shorter program does next to nothing, and a longer one is slow to compile.
constexpr std::size_t shortest_program = 700;
constexpr std::size_t longest_program = 6000;

// Volatile objects would keep a loop from lanes, and C++ leaves open what a union's other members hold.
std::string random_options(Random& random) {
  std::string options = cat("--seed ", random.bits() >> 32);
  options +=
      " --lang-cpp --cpp11 --concise --no-argc --no-volatiles --no-volatile-pointers --no-unions --max-struct-fields 4";
  options += fill(" --max-funcs $ --max-block-depth $ --max-block-size $ --max-expr-complexity $",
                  {random.between(1, 3), random.between(2, 4), random.between(2, 4), random.between(2, 8)});
  options += fill(" --max-array-dim $ --max-array-len-per-dim $", {random.between(1, 2), random.between(2, 6)});
  // With all of these, few programs are worth running in lanes.
  for (const char* feature :
       {" --no-pointers", " --no-arrays", " --no-structs", " --no-math64 --no-longlong", " --no-divs"})
    if (random.chance(55)) options += feature;
  return options;
}

std::string run_csmith(const std::string& options) {
  // It leaves a file where it runs.
  const vcc::TemporaryFolder folder;
  const std::string command = cat("cd ", vcc::shell_quoted(folder.path().string()), " && csmith -o program ", options);
  // NOLINTNEXTLINE(bugprone-command-processor)
  if (std::system(command.c_str()) != 0) throw vcc::Error("cannot run csmith; scripts/setup.sh --dev installs it");
  return vcc::read_file(folder.path() / "program").value();
}

// Csmith writes one declaration or statement on each line, and starts only those of the top level in the first column.
class Program {
 public:
  explicit Program(const std::string& text) {
    static const std::regex head(R"(static (.*) (func_\d+)\((.*)\))");
    std::istringstream lines(text);
    std::string* function = nullptr;
    std::smatch parts;
    for (std::string line; std::getline(lines, line);) {
      if (function != nullptr) {
        *function += with_fuel(seeded(line)) + (line == "}" ? ";\n" : "\n");
        if (line == "}") function = nullptr;
      } else if (line.starts_with("int main")) {
        function = &main_;
      } else if (line.ends_with(')') && std::regex_match(line, parts, head)) {
        function = &functions_[parts[2]];
        *function = cat("const auto ", parts[2], " = [&](", parts[3], ") -> ", parts[1], '\n');
      } else if (line.starts_with("static ")) {
        if (line.find(" = ") != std::string::npos) globals_ += seeded(line.substr(line.find(' ') + 1)) + '\n';
      } else if (!line.empty() && (line.starts_with("#pragma") || (line[0] != '#' && line[0] != '/'))) {
        types_ += line + '\n';
      }
    }
  }

  bool is_worth_running() const {
    std::string code;
    for (const auto& [name, text] : functions_) code += text;
    return code.size() >= shortest_program && code.size() <= longest_program && code.find("fuel") != std::string::npos;
  }

  std::string source() const {
    std::string functions;
    std::set<std::string> defined;
    define("func_1", defined, functions);
    return cat(types_, "inline u32 program(u32 input) {\nint fuel = 60;\n", globals_, functions,
               "u32 hash = u32(fuel);\n", checksum(), "return hash;\n}\n");
  }

 private:
  // The loops that only fill an array count with i, j and k, and have to run to their end.
  static std::string with_fuel(const std::string& line) {
    static const std::regex loop(R"((for \([^ijk][^;]*; )([^;]*);)");
    static const std::regex jump(R"(goto lbl_\d+;)");
    if (line.find("goto ") != std::string::npos) return std::regex_replace(line, jump, "{ if (--fuel > 0) $& }");
    return line.find("for (") == std::string::npos ? line : std::regex_replace(line, loop, "$1$2 && --fuel > 0;");
  }

  // Some inputs leave a number as it was, some make it zero, and some change it a little or a lot.
  std::string seeded(const std::string& line) {
    static const std::regex number(R"(( *u?int\d+_t [gl]_\d+ = )(.*);)");
    std::smatch parts;
    if (line.size() > 80 || !std::regex_match(line, parts, number)) return line;
    const int turn = seeded_++;
    if (turn % 3 == 0) return fill("$input >> $ & 1 ? $ : 0;", {parts.str(1), turn % 4, parts.str(2)});
    return fill("$$ ^ (input >> $ & 1 ? input >> $ : 0);", {parts.str(1), parts.str(2), turn % 4, 1 + turn % 7});
  }

  // A lambda has to follow those that it calls.
  void define(const std::string& name, std::set<std::string>& defined, std::string& text) const {
    static const std::regex call(R"(\bfunc_\d+)");
    if (!defined.insert(name).second) return;
    const std::string& body = functions_.at(name);
    for (std::sregex_iterator each(body.begin(), body.end(), call), end; each != end; ++each)
      define(each->str(), defined, text);
    text += body;
  }

  // `main` calls the first function, and then passes each global to transparent_crc.
  std::string checksum() const {
    static const std::regex printing(R"(.*(platform_main|crc32_gentab|print_hash_value =|printf|return 0).*\n)");
    static const std::regex cell(R"(transparent_crc\(([^,]*), .*)");
    return std::regex_replace(std::regex_replace(main_, printing, ""), cell,
                              "hash = hash * 31 + u32($1) + (sizeof(+$1) > 4 ? u32(u64($1) >> 32) : 0);");
  }

  std::string types_;
  std::string globals_;
  int seeded_ = 0;
  std::map<std::string, std::string> functions_;
  std::string main_;
};

}  // namespace

Kernel generate_with_csmith(std::uint64_t seed) {
  for (Random random(seed);;) {
    const std::string options = random_options(random);
    const Program program(run_csmith(options));
    if (!program.is_worth_running()) continue;
    return {seed,
            cat("// csmith ", options, "\nnamespace generated::seed_", seed, " {\n\n", program.source(), R"(
[[device]] u64 kernel(i32 p, i64 q, f32 x, View<const u32, m<I>> in, View<u32, m<I>> out) {
  vcc::parallel_for(in.extent(I), [&](i64 i) { out(i) = program(in(i)); });
  return 0;
}

}
)"),
            {{"in", Type::U32, "I", Tensor::Role::Input}, {"out", Type::U32, "I", Tensor::Role::Output}},
            300};
  }
}

}  // namespace random_kernels
