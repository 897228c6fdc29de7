// The manual's code compiles, its programs print what it says, and its links lead somewhere.
#include <regex>
#include <set>

#include "harness/checks.hpp"
#include "harness/project.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

const fs::path root = VCC_SOURCE_FOLDER;

std::set<fs::path> pages() {
  std::set<fs::path> all{root / "README.md"};
  for (const char* folder : {"docs", "samples"})
    for (const auto& entry : fs::recursive_directory_iterator(root / folder))
      if (entry.path().extension() == ".md") all.insert(entry.path());
  return all;
}

struct Block {
  std::string language;
  int line;
  std::string text = {};
};

struct Page {
  explicit Page(const fs::path& path) {
    std::istringstream lines(read_file(path).value_or(""));
    bool fenced = false;
    int number = 1;
    for (std::string line; ++number, std::getline(lines, line);) {
      if (line.starts_with("```")) {
        fenced = !fenced;
        if (fenced) blocks.push_back({line.substr(3), number});
      } else if (fenced) {
        blocks.back().text += line + '\n';
      } else {
        prose.push_back(line);
      }
    }
  }

  std::vector<Block> blocks;
  std::vector<std::string> prose;
};

// One file for all, since each compile takes seconds. A whole program has a namespace of its own, and a fragment
// follows the earlier ones of its page. A `text` block after a program is its output.
TEST_CASE("the code of the manual") {
  const std::regex include("#include .*");
  const std::regex statement(R"((^|\n)(auto |vcc::|ctx\.|\{))");
  std::string includes = "#include \"docs/surroundings.hpp\"\n", code, calls, output;
  int number = 0;
  for (const fs::path& path : pages()) {
    const std::string page = cat("surroundings::page", ++number);
    const std::vector<Block> blocks = Page(path).blocks;
    for (auto block = blocks.begin(); block != blocks.end(); ++block) {
      if (block->language != "cpp") continue;
      for (std::sregex_iterator line(block->text.begin(), block->text.end(), include), end; line != end; ++line)
        includes += line->str() + '\n';
      std::string text = cat("\n#line ", block->line, ' ', path, '\n', std::regex_replace(block->text, include, ""));
      const std::string name = cat("block", ++number);
      if (const std::size_t main = text.find("int main()"); main != std::string::npos) {
        code += cat("namespace ", name, " {", text.replace(main, 8, "void run"), "}\n");
        REQUIRE_MESSAGE((block + 1 != blocks.end() && block[1].language == "text"), path);
        calls += name + "::run();\n";
        output += block[1].text;
      } else {
        if (std::regex_search(text, statement)) text = cat("void ", name, "() {", text, "}\n");
        code += cat("namespace ", page, " {", text, "}\n");
      }
    }
  }
  const Project project;
  project.write("main.cpp", cat(includes, code, "int main() {\n", calls, "}\n"));
  project.write("docs/surroundings.hpp", *read_file(root / "tests/docs/surroundings.hpp"));
  REQUIRE(!output.empty());
  CHECK(project.must("VCC_FALLBACK=error vcc run .").out == output);
}

bool has_heading(const fs::path& page, const std::string& anchor) {
  return std::ranges::any_of(Page(page).prose, [&](const std::string& line) {
    std::string name;
    for (const unsigned char letter : line.starts_with('#') ? line.substr(line.find(' ') + 1) : "")
      if (std::isalnum(letter) != 0 || letter == ' ' || letter == '-' || letter == '_')
        name += letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
    return name == anchor;
  });
}

TEST_CASE("the links of the manual") {
  const std::regex link(R"(\]\(([\w./-]*)(?:#([\w-]+))?\))");
  for (const fs::path& page : pages()) {
    for (const std::string& line : Page(page).prose) {
      for (std::sregex_iterator match(line.begin(), line.end(), link), end; match != end; ++match) {
        INFO(page, ": ", match->str());
        const fs::path target = match->length(1) == 0 ? page : page.parent_path() / match->str(1);
        CHECK((match->length(2) == 0 ? fs::exists(target) : has_heading(target, match->str(2))));
      }
    }
  }
}

}  // namespace
}  // namespace vcc::test
