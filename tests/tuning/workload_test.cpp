#include "tuning/workload.hpp"

#include <vcc/vcc.hpp>

#include "harness/checks.hpp"
#include "support/files.hpp"

namespace vcc::tuning {
namespace {

using test::error_of;
using test::Mentions;

constexpr Axis<"Row"> row;
constexpr Axis<"Col"> col;
constexpr Axis<"Four", 4> four;

const edf::Signature signature = edf::parse_signature(
    detail::signature_text<void, float, View<float, m<row, col>>, std::int8_t, std::tuple<std::uint64_t, bool>, View<int, m<four>>>.data());
const std::vector<std::string> names{"a", "x", "n", "pair", ""};

std::vector<Index> slots_of(const std::string& line) {
  const Workload workload = parse_workload(line);
  if (!workload.faults.empty()) throw Error(workload.faults.front().message);
  std::vector<Index> values;
  for (const edf::Slot slot : arguments_for(workload.requests.at(0), signature, names)) values.push_back(slot.bits);
  return values;
}

std::string fault_of(const std::string& members) {
  return error_of([&] { slots_of(R"({"kernel": "f", )" + members + "}"); });
}

TEST_CASE("a line of format version 1 gives its slots, and the slots give the line") {
  const std::string line = read_file(FIXTURES "/version_1/workload.jsonl").value();
  CHECK(slots_of(line) == std::vector<Index>{0x40200000, 0, 3, 5, 8, 1, 0, 0, -7, 1, 1, 0, 4, 1, 0});
  const auto slots = arguments_for(parse_workload(line).requests.at(0), signature, names);
  CHECK(to_line(request_for("demo::f", slots, signature, names)) == line);
}

TEST_CASE("a scalar that is not given is 1, and one may go by its position") {
  CHECK(slots_of(R"({"kernel": "f", "axes": {"Row": 1e1, "Col": 2, "Four": 4}, "scalars": {"3": 9.0}})") ==
        std::vector<Index>{0x3f800000, 0, 10, 2, 2, 1, 0, 0, 9, 1, 1, 0, 4, 1, 0});
}

TEST_CASE("the parameters of a pack, which share a name, are read as they were recorded") {
  using Line = View<float, m<row>>;
  const edf::Signature packed = edf::parse_signature(detail::signature_text<void, int, Line, double, Line>.data());
  const std::vector<std::string> shared(4, "values");
  const std::string line =
      R"({"kernel":"f","axes":{"Row":5},"scalars":{"values":[7,2.5]},"strides":{"2":[3],"4":[2]},"version":1})"
      "\n";
  const auto slots = arguments_for(parse_workload(line).requests.at(0), packed, shared);
  CHECK(to_line(request_for("f", slots, packed, shared)) == line);
}

TEST_CASE("the scalars that JSON has no number for survive") {
  for (const std::string value : {R"("nan")", R"("-inf")"}) {
    const std::string line = R"({"kernel":"f","axes":{"Col":0,"Row":1},"scalars":{"a":)" + value +
                             R"(,"n":-128,"pair":[18446744073709551615,false]},"version":1})" + "\n";
    const auto slots = arguments_for(parse_workload(line).requests.at(0), signature, names);
    CHECK(to_line(request_for("f", slots, signature, names)) == line);
  }
}

TEST_CASE("a pitched tensor, and a view that ends in a short tile, are read as they were recorded") {
  const edf::Signature odd = edf::parse_signature(
      detail::signature_text<void, HbmTensor<int, m<row, four>>&, View<int, m<col / 8, col % 8>>>.data());
  const std::vector<edf::Slot> slots{{0}, {2}, {4}, {20}, {1}, {0}, {0}, {0}, {13}, {8}, {1}, {0}};
  const std::string line = to_line(request_for("f", slots, odd, {}));
  CHECK(line == Mentions{R"("strides":{"1":[20,1],"2":[8,1]})"});
  CHECK(to_line(request_for("f", arguments_for(parse_workload(line).requests.at(0), odd, {"a", "b"}), odd, {})) ==
        line);
}

TEST_CASE("files as people save them give the same launches, each with its line") {
  const std::string a = R"({"kernel": "a}", "axes": {"N": 1}})", b = R"({"kernel": "b"})";
  const std::vector<std::pair<std::string, std::size_t>> files{
      {a + "\n" + b + "\n", 2},
      {a + "\r\n" + b + "\r\n", 2},
      {a + "\r" + b, 2},
      {"\xEF\xBB\xBF" + a + "\n\xEF\xBB\xBF" + b, 2},
      {"\n" + a + "\n \t\n\n" + b + "\n\n", 5},
      {"# sizes\n" + a + ",\n  // more\n" + b, 4},
      {"[" + a + "," + b + "]", 1},
      {"\xEF\xBB\xBF[\r\n" + a + ",\r\n" + b + "\r\n]\r\n", 3},
      {"[" + a + "]\n" + b, 2},
      {"{\n  \"kernel\": \"a}\",\n  \"axes\": {\n    \"N\": 1\n  }\n}\n" + b, 7},
  };
  for (const auto& file : files) {
    INFO(file.first);
    const Workload workload = parse_workload(file.first);
    REQUIRE(workload.faults.empty());
    REQUIRE(workload.requests.size() == 2);
    CHECK(workload.requests[0].axes == edf::AxisSizes{{"N", 1}});
    CHECK(workload.requests[1].kernel == "b");
    CHECK(workload.requests[1].line == file.second);
  }
}

TEST_CASE("broken JSON is one fault, at its own line") {
  const std::string good = "{\"kernel\": \"f\"}\n";
  for (const std::string broken :
       {R"({"kernel": "f")", R"({"kernel": "f})", "{'kernel': 'f'}", R"({"kernel": "f",})", "kernel,N"}) {
    INFO(broken);
    const Workload workload = parse_workload(good + "\n" + broken + "\n" + good);
    REQUIRE(workload.faults.size() == 1);
    CHECK(workload.faults[0].line == 3);
    CHECK(workload.faults[0].message == Mentions{"broken JSON"});
    CHECK(workload.requests.size() == 2);
  }
  CHECK(parse_workload("[\n" + good + good + "]").faults.at(0).line == 3);
  CHECK(parse_workload(std::string(100'000, '[')).faults.at(0).message == Mentions{"nests"});
  CHECK(parse_workload(std::string("\xFF\xFE{\0", 4)).faults.at(0).message == Mentions{"UTF-16", "UTF-8"});
}

TEST_CASE("a wrong name gets the nearest right one, and a wrong value what it must be") {
  const std::string axes = R"("axes": {"Row": 1, "Col": 1}, )";
  CHECK(fault_of(R"("axis": {})") == Mentions{"'axis'", "did you mean 'axes'"});
  CHECK(fault_of(R"("axes": {"row": 1, "Col": 1})") == Mentions{"'row'", "did you mean 'Row'"});
  CHECK(fault_of(R"("axes": {"Row": 1})") == Mentions{"needs a size", "'Col'"});
  CHECK(fault_of(R"("axes": {"Row": 1, "Col": 1, "Four": 5})") == Mentions{"'Four' at 4, not 5"});
  for (const std::string size : {"-1", "1.5", "\"64\"", "null", "1e+30"})
    CHECK(fault_of(R"("axes": {"Row": )" + size + "}") == Mentions{"'Row'", size, "whole number"});
  CHECK(fault_of(R"("axes": {"Row": 1e12, "Col": 1e12})") == Mentions{"63 bits"});
  CHECK(fault_of(R"("axes": [1])") == Mentions{"'axes' must be an object"});
  CHECK(fault_of(axes + R"("scalars": {"pari": 1})") == Mentions{"did you mean 'pair'"});
  CHECK(fault_of(axes + R"("scalars": {"n": 128})") == Mentions{"'n' as i8", "128"});
  CHECK(fault_of(axes + R"("scalars": {"n": 0.5})") == Mentions{"'n' as i8", "0.5"});
  CHECK(fault_of(axes + R"("scalars": {"pair": 1})") == Mentions{"2 numbers", "not 1"});
  CHECK(fault_of(axes + R"("strides": {"x": [-1, 1]})") == Mentions{"stride -1"});
  CHECK(fault_of(axes + R"("version": 2)") == Mentions{"version 2", "newer"});
}

}  // namespace
}  // namespace vcc::tuning
