#include "edf/artifact.hpp"

#include <string>

#include "edf/control_abi.hpp"
#include "harness/checks.hpp"
#include "support/hash.hpp"

namespace vcc::edf {
namespace {

using namespace std::string_literals;
using test::error_of;
using test::Mentions;

constexpr std::size_t version_offset = 8;

// version_1.bin holds this. Every field has a value of its own, so that none can be dropped or swapped unseen.
Artifact sample() {
  Entry entry;
  entry.identity = {"demo::scale<float>", {"N4demo5scaleIfEE", "N4demo5scaleITnDaLi1EEE"}, "PFvfE", "/src/a b.cpp"};
  entry.location = "a b.cpp:7:17";
  entry.signature = R"({"parameters":[{"kind":"scalar","element":"f32"},)"
                    R"({"kind":"view","element":"f32","writable":true,"axes":[["N",-1]]}],"result":{"kind":"void"}})";
  entry.parameter_names = {"factor", "values"};
  entry.sources = {{"/src/a b.cpp", "../../a b.cpp", "0123456789abcdef"},
                   {"/src/100%\xff.hpp", "", "fedcba9876543210"}};
  entry.fast_math = true;
  entry.work = {{WorkTerm{2.5, {2}}, WorkTerm{10, {}}}};
  entry.bitcode = "BC\xc0\xde\0bits"s;
  const Variant dense{"dense", "scale.dense", {{3, 1}}, true, {{"a b.cpp:8:3", "", 1, "", {}, "threads, 16 lanes"}}};
  const Variant general{"general", "scale.general", {}, false, {}};
  entry.images = {{"native", "x86-64-v3", "\x7f wide\0code"s, {dense, general}},
                  {"native", "x86-64-v2", "narrow code", {general}}};

  Entry unbounded;
  unbounded.identity = {"demo::scale", {"N4demo5scaleE"}, "PFvvE", "/src/b.cpp"};
  unbounded.signature = R"({"parameters":[],"result":{"kind":"void"}})";
  return {"vcc 0.1.0", {entry, unbounded}};
}

std::string fault_of(const std::string& bytes) {
  return error_of([&] { decode(bytes); });
}

void check_is_sample(const Artifact& artifact) {
  const Artifact expected = sample();
  CHECK(artifact.compiler == expected.compiler);
  REQUIRE(artifact.entries.size() == 2);
  const Entry& entry = artifact.entries[0];
  const Entry& wanted = expected.entries[0];
  CHECK(entry.identity.name == wanted.identity.name);
  CHECK(entry.identity.ids == wanted.identity.ids);
  CHECK(entry.identity.type == wanted.identity.type);
  CHECK(entry.identity.unit == wanted.identity.unit);
  CHECK(entry.location == wanted.location);
  CHECK(entry.signature == wanted.signature);
  CHECK(entry.parameter_names == wanted.parameter_names);
  CHECK(entry.sources.at(0).relative == wanted.sources[0].relative);
  CHECK(entry.sources.at(1).path == wanted.sources[1].path);
  CHECK(entry.sources.at(1).hash == wanted.sources[1].hash);
  CHECK(entry.fast_math);
  CHECK(entry.work.value().at(0).factor == 2.5);
  CHECK(entry.work.value().at(0).slots == std::vector<std::size_t>{2});
  CHECK(entry.bitcode == wanted.bitcode);
  CHECK(entry.images.at(0).code == wanted.images[0].code);
  CHECK(entry.images.at(1).code == wanted.images[1].code);
  CHECK(entry.images.at(1).target == "native");
  CHECK(entry.images.at(1).level == "x86-64-v2");
  const Variant& dense = entry.images.at(0).variants.at(0);
  CHECK(dense.name == "dense");
  CHECK(dense.symbol == "scale.dense");
  CHECK(dense.disjoint);
  CHECK(dense.guards.at(0).slot == 3);
  CHECK(dense.guards.at(0).value == 1);
  CHECK(dense.loops.at(0).location == "a b.cpp:8:3");
  CHECK(dense.loops.at(0).sentence == "threads, 16 lanes");
  CHECK_FALSE(artifact.entries[1].work.has_value());
}

TEST_CASE("only an artifact with a kernel that prints has version 2, and a file of that version still opens") {
  Artifact artifact = sample();
  CHECK(encode(artifact)[version_offset] == 1);
  artifact.entries[0].formats = {"%d%%\n", "caf\xe9 %s"};
  for (const std::string& bytes : {encode(artifact), read_file(FIXTURES "/version_2.bin").value()}) {
    CHECK(bytes[version_offset] == 2);
    check_is_sample(decode(bytes));
    CHECK(decode(bytes).entries[0].formats == artifact.entries[0].formats);
  }
  artifact.entries[0].formats = {"%n"};
  CHECK(fault_of(encode(artifact)) == Mentions{"damaged", "'%n'"});
}

TEST_CASE("each callback is where released code calls it") {
  using edf::Host;
  const std::array offsets{offsetof(Host, parallel), offsetof(Host, allocate), offsetof(Host, release),
                           offsetof(Host, fail),     offsetof(Host, scratch),  offsetof(Host, launch),
                           offsetof(Host, read),     offsetof(Host, write),    offsetof(Host, constants)};
  for (std::size_t position = 0; position < offsets.size(); ++position)
    CHECK(offsets[position] == position * sizeof(void*));
  CHECK(static_cast<int>(edf::Callback::Launch) == 5);
  CHECK(static_cast<int>(edf::Callback::Constants) == 8);
}

TEST_CASE("decoding gives back every field that was encoded") { check_is_sample(decode(encode(sample()))); }

TEST_CASE("one artifact has one encoding") { CHECK(encode(decode(encode(sample()))) == encode(sample())); }

TEST_CASE("a file of format version 1 keeps opening whole") {
  const std::string bytes = read_file(FIXTURES "/version_1.bin").value();
  CHECK(bytes.at(version_offset) == 1);
  check_is_sample(decode(bytes));
}

TEST_CASE("every truncation is called one") {
  const std::string bytes = encode(sample());
  CHECK(fault_of("") == Mentions{"empty"});
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    CAPTURE(size);
    CHECK(fault_of(bytes.substr(0, size)) == Mentions{"truncated"});
  }
}

TEST_CASE("every flipped bit is noticed") {
  const std::string bytes = encode(sample());
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string flipped = bytes;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    CAPTURE(bit);
    CHECK_FALSE(fault_of(flipped).empty());
  }
}

TEST_CASE("bytes after the end are noticed") { CHECK(fault_of(encode(sample()) + 'x') == Mentions{"damaged"}); }

TEST_CASE("another program's file is called foreign") {
  CHECK(fault_of("\177ELF" + std::string(100, '\0')) == Mentions{"not a vcc artifact"});
  CHECK(fault_of("x") == Mentions{"not a vcc artifact"});
}

TEST_CASE("a newer format is refused with both versions") {
  std::string bytes = encode(sample());
  bytes[version_offset] = 9;
  CHECK(fault_of(bytes) == Mentions{"newer", "version 9", "version " + std::to_string(format_version)});
}

TEST_CASE("metadata that would mislead the runtime is refused though its checksum is right") {
  Artifact artifact = sample();
  Entry& entry = artifact.entries[0];
  SUBCASE("a guard outside the arguments") { entry.images[0].variants[0].guards[0].slot = 5; }
  SUBCASE("a work term outside the arguments") { entry.work->front().slots = {5}; }
  SUBCASE("no variant") { entry.images[0].variants.clear(); }
  SUBCASE("no variant for overlapping arguments") { entry.images[0].variants.pop_back(); }
  SUBCASE("an identity that would match every function") { entry.identity.ids = {""}; }
  SUBCASE("a malformed signature") { entry.signature = "{}"; }
  CHECK(fault_of(encode(artifact)) == Mentions{"damaged"});
}

TEST_CASE("an identity matches either spelling of its own function, and no other function") {
  const Identity identity = sample().entries[0].identity;
  CHECK(identity.matches("N4demo5scaleIfEEvT_EEE", "PFvfE"));
  CHECK(identity.matches("N4demo5scaleITnDaLi1EEEvfEEE", "PFvfE"));
  CHECK_FALSE(identity.matches("N4demo5scaleIdEEvT_EEE", "PFvfE"));
  CHECK_FALSE(identity.matches("N4demo5scaleIfEEvT_EEE", "PFvdE"));
}

TEST_CASE("a global function does not match an instantiation with its name and type") {
  const Identity plain{"f", {"1f"}, "PFviE", ""};
  CHECK(plain.matches("1fiEEE", "PFviE"));
  CHECK_FALSE(plain.matches("1fIiEviEEE", "PFviE"));
}

TEST_CASE("an identity matches whether a compiler takes the bytes of a name as signed or not") {
  const Identity identity{"f", {"1fILcn61EE"}, "PFv1AILcn128ELc7EEE", ""};
  CHECK(identity.matches("1fILc195EEv", "PFv1AILc128ELc7EEE"));
  CHECK_FALSE(identity.matches("1fILc61EEv", "PFv1AILc128ELc7EEE"));
}

TEST_CASE("an entry is stale only while a source exists and differs") {
  const TemporaryFolder tree;
  const fs::path source = tree.path() / "a.cpp";
  Entry entry;
  entry.sources = {{source.string(), "", hash_text("old")}};
  CHECK_FALSE(changed_source(entry, tree.path()).has_value());
  write_file_atomically(source, "old");
  CHECK_FALSE(changed_source(entry, tree.path()).has_value());
  write_file_atomically(source, "new");
  CHECK(changed_source(entry, tree.path()) == source);
}

TEST_CASE("a tree that was copied with its artifacts is judged by its own sources") {
  const TemporaryFolder original;
  const TemporaryFolder copy;
  fs::create_directory(copy.path() / "out");
  Entry entry;
  entry.sources = {{(original.path() / "a.cpp").string(), "../a.cpp", hash_text("old")}};
  write_file_atomically(original.path() / "a.cpp", "new");
  write_file_atomically(copy.path() / "a.cpp", "old");
  CHECK_FALSE(changed_source(entry, copy.path() / "out").has_value());
  write_file_atomically(copy.path() / "a.cpp", "newer");
  CHECK(changed_source(entry, copy.path() / "out") == copy.path() / "a.cpp");
}

TEST_CASE("refusals are read back, and a damaged file of them holds none") {
  const TemporaryFolder folder;
  const fs::path artifact = folder.path() / "scale.bin";
  CHECK(read_refusals(artifact).empty());
  const std::string text = encode_refusals({{sample().entries[0].identity, "it recurses"}});
  write_file_atomically(refusals_path(artifact), text);
  CHECK(read_refusals(artifact).at(0).reason == "it recurses");
  write_file_atomically(refusals_path(artifact), text.substr(0, text.size() / 2));
  CHECK(read_refusals(artifact).empty());
}

}  // namespace
}  // namespace vcc::edf
