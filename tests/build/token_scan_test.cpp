// What the tokens of a file say.
#include "frontend/token_scan.hpp"

#include <doctest/doctest.h>

#include <algorithm>

namespace vcc::frontend {
namespace {

bool defines(const std::string& source, std::string_view name) {
  return std::ranges::count(scan_tokens(source).definitions, word(name)) != 0;
}

TEST_CASE("a mark is found however it is spelt, but not in a comment or a string") {
  for (const std::string source :
       {"[[device]] void f();", "[ [ nodiscard, vcc::device ] ] int f();", "[[using vcc: device]] int f();",
        "#define KERNEL [[device]]\n", "#define MARK device\n", "[[dev\\\r\nice]] void f();",
        "<:<:device:>:> void f();", "\xef\xbb\xbf#define K \\\r\n [[device]]\r\n",
        "int a = 1'000; [[device]] void f();"})
    CHECK_MESSAGE(scan_tokens(source).marks, source);
  for (const std::string source :
       {"// [[device]]\n", "/* [[device]] */", "auto s = \"[[device]]\";", "auto s = R\"x(\"\n[[device]])x\";",
        "[[nodiscard]] int device();", "a[device];", ""})
    CHECK_MESSAGE(!scan_tokens(source).marks, source);
}

TEST_CASE("includes are read as header names, in every branch") {
  const TokenScan tokens =
      scan_tokens("\xef\xbb\xbf#include <a//b.h>\r\n#if 0\n # include /* c */ \"d e.h\"\n#endif\n#include <it's.h>");
  REQUIRE(tokens.includes.size() == 3);
  CHECK(tokens.includes[0].name == "a//b.h");
  CHECK(tokens.includes[0].angled);
  CHECK(tokens.includes[1].name == "d e.h");
  CHECK(tokens.includes[2].name == "it's.h");
  CHECK(!tokens.has_computed_include);
  CHECK(scan_tokens("#include NAME\n").has_computed_include);
}

TEST_CASE("a definition is told from a declaration and from a call") {
  for (const std::string source :
       {"int f(int x) { return x; }", "auto A::f() const& noexcept(true) -> int {}", "f::f() : a(1) {}",
        "template <> int f<std::array<int, 2>>(int) {}", "const int f[] = {1};", "const Table f{1};"})
    CHECK_MESSAGE(defines(source, "f"), source);
  for (const std::string source :
       {"int f(int);", "void g() { if (f(1)) { int f = 2; } }", "int g() { return f(2) * 3; }", "struct f { int a; };",
        "extern const int f;", "))} f ( ("})
    CHECK_MESSAGE(!defines(source, "f"), source);
  CHECK(defines("V operator+=(V, V) {}", "operator+"));
}

}  // namespace
}  // namespace vcc::frontend
