#include "tuning/cache.hpp"

#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "harness/checks.hpp"
#include "harness/environment.hpp"
#include "support/text.hpp"

namespace vcc::tuning {
namespace {

using test::error_of;
using test::Mentions;
using test::Setting;
using test::warnings_of;

Choice choice(int number, std::size_t code_bytes = 100, char letter = 'c') {
  return {{"0123456789abcdef", "a processor", 2, cat("N=", number), "features"},
          "demo::axpy",
          "specialised",
          1.5,
          "",
          edf::Image{"native",
                     "x86-64-v3",
                     std::string(code_bytes, letter),
                     {{"specialised", "symbol", {{2, number}}, true, {}}}}};
}

struct Fresh {
  TemporaryFolder root;
  fs::path folder = root.path() / "new" / "cache";
  Setting setting{"VCC_CACHE_DIR", folder};
  Cache cache;

  fs::path file(int number) const { return folder / choice(number).key.file_name(); }
  bool has(int number) const { return cache.find(choice(number).key).has_value(); }
};

template <class Work>
pid_t in_child(Work work) {
  const pid_t child = fork();
  if (child == 0) _exit(error_of(work).empty() ? 0 : 1);
  return child;
}

int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST_CASE_FIXTURE(Fresh, "an entry comes back whole, under its own key alone, and from a folder that was moved") {
  cache.store(choice(1));
  Key other = choice(1).key;
  other.threads = 3;
  CHECK(!cache.find(other));
  fs::copy(file(1), file(2));
  CHECK(!has(2));

  fs::rename(folder, root.path() / "moved");
  const Setting moved("VCC_CACHE_DIR", root.path() / "moved");
  CHECK(encode(Cache().find(choice(1).key).value()) == encode(choice(1)));
}

TEST_CASE_FIXTURE(Fresh, "a damaged entry is a miss, and the next store heals it") {
  const std::string whole = encode(choice(1));
  cache.store(choice(1));
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string flipped = whole;
    flipped[place] ^= 4;
    for (const std::string& damaged : {whole.substr(0, place), flipped}) {
      write_file_atomically(file(1), damaged, Privacy::Owner);
      CHECK(!has(1));
    }
  }
  CHECK(cache.read_all().faults.size() == 1);
  cache.store(choice(1));
  CHECK(has(1));

  fs::remove(file(1));
  fs::create_directories(file(1) / "inner");
  CHECK(warnings_of([&] { CHECK(!has(1)); }) == Mentions{"not a regular file"});
  cache.store(choice(1));
  CHECK(has(1));
}

TEST_CASE_FIXTURE(Fresh, "sixteen processes share a cache, and none sees a part of an entry") {
  std::vector<pid_t> children;
  children.reserve(16);
  for (int process = 0; process < 16; ++process) {
    children.push_back(in_child([&] {
      for (int round = 0; round < 50; ++round) {
        cache.store(choice(round % 5, 50'000, static_cast<char>('a' + process)));
        if (!has(round % 5)) throw Error("a miss");
      }
      cache.store(choice(100 + process));
    }));
  }
  for (const pid_t child : children) CHECK(status_of(child) == 0);
  CHECK(cache.read_all().choices.size() == 5 + 16);
}

TEST_CASE_FIXTURE(Fresh, "a process that is killed as it writes leaves the entry whole") {
  cache.store(choice(1));
  for (int round = 0; round < 40; ++round) {
    const pid_t child = in_child([&] {
      for (;;) cache.store(choice(1, 300'000));
    });
    std::this_thread::sleep_for(std::chrono::microseconds(150 * round));
    kill(child, SIGKILL);
    status_of(child);
    CHECK(has(1));
  }
  CHECK(cache.read_all().faults.empty());
  CHECK(cache.clear() == 1);
  CHECK(fs::is_empty(folder));
}

TEST_CASE_FIXTURE(Fresh, "the cache is private, and what other users can write to is ignored with a warning") {
  cache.store(choice(1));
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  CHECK(fs::status(file(1)).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  for (const fs::path& path : {folder, file(1)}) {
    fs::permissions(path, fs::perms::group_write, fs::perm_options::add);
    const std::string warnings = warnings_of([&] { CHECK((!has(1) && !has(1))); });
    CHECK(warnings == Mentions{"other users can write", path});
    CHECK(test::occurrences(warnings, "warning") == 1);
    fs::permissions(path, fs::perms::group_write, fs::perm_options::remove);
    CHECK(has(1));
  }
  fs::permissions(folder, fs::perms::all);
  CHECK(error_of([&] { cache.store(choice(2)); }) == Mentions{"chmod"});
}

TEST_CASE_FIXTURE(Fresh, "a cache that belongs to another user is ignored" * doctest::skip(geteuid() != 0)) {
  cache.store(choice(1));
  REQUIRE(chown(folder.c_str(), 12345, 12345) == 0);
  CHECK(warnings_of([&] { CHECK(!has(1)); }) == Mentions{"must belong to you"});
}

TEST_CASE_FIXTURE(Fresh, "past the limit, the entries that were used longest ago go, and no other file does") {
  const Setting limit("VCC_CACHE_LIMIT", "64K");
  cache = Cache();
  write_file_atomically(folder / "notes.txt", std::string(100'000, 'n'), Privacy::Owner);
  for (int number = 0; number < 30; ++number) {
    cache.store(choice(number));
    CHECK(has(0));
    // File times advance with the kernel's tick.
    std::this_thread::sleep_for(std::chrono::milliseconds(11));
  }
  CHECK(cache.read_all().bytes <= 64 * 1024);
  CHECK(!has(1));
  CHECK(has(29));
  CHECK(cache.clear() == 15);
  CHECK(fs::exists(folder / "notes.txt"));
}

TEST_CASE("the folder follows the environment, and may be absent") {
  const Setting own("VCC_CACHE_DIR", ""), home("HOME", "/home/someone"), relative("XDG_CACHE_HOME", "relative");
  CHECK(Cache().folder() == "/home/someone/.cache/vcc");
  {
    const Setting base("XDG_CACHE_HOME", "/base");
    CHECK(Cache().folder() == "/base/vcc");
  }
  const Setting homeless("HOME", "");
  CHECK(warnings_of([] { CHECK(!Cache().find(choice(1).key)); }).empty());
  CHECK(error_of([] { Cache().store(choice(1)); }) == Mentions{"VCC_CACHE_DIR", "HOME"});
  for (const char* bad : {"64", "0M", "-1M", "1MB", "lots"}) {
    const Setting limit("VCC_CACHE_LIMIT", bad);
    CHECK(error_of([] { Cache(); }) == Mentions{"VCC_CACHE_LIMIT", bad, "64M"});
  }
}

TEST_CASE("nearby sizes share a bucket") {
  CHECK(std::vector{bucket_of(0), bucket_of(1), bucket_of(65), bucket_of(126), bucket_of(128), bucket_of(129)} ==
        std::vector<Index>{0, 1, 128, 128, 128, 256});
}

TEST_CASE("an entry and an export of format version 1 still open") {
  const fs::path folder = FIXTURES "/version_1";
  CHECK(encode(decode(read_file(folder / choice(7).key.file_name()).value())) == encode(choice(7)));
  const std::vector<Choice> exported = decode_bundle(read_file(folder / "exported.vccache").value());
  REQUIRE(exported.size() == 1);
  CHECK(encode(exported.front()) == encode(choice(7)));
}

}  // namespace
}  // namespace vcc::tuning
