// What CPack makes, as a user unpacks it.
#include "build/tree.hpp"

namespace vcc::test {
namespace {

void pack(const Tree& tree, const std::string& generator) {
  tree.must(cat(shell_quoted(VCC_CPACK), " --config ", shell_quoted(VCC_BUILD_FOLDER "/CPackConfig.cmake"), " -G ",
                generator, " -B \"$PWD/packed\""));
}

// Returns the output of the sample, which is then alone in its folder.
std::string run_sample(const Tree& tree, const std::string& prefix, const std::string& options) {
  tree.must(cat("cp -r ", shell_quoted(VCC_SOURCE_FOLDER "/samples/cmake"), " sample && ", cmake,
                " -S sample -B sample/build -G Ninja -DCMAKE_PREFIX_PATH=", prefix, ' ', options, " && ", cmake,
                " --build sample/build && mkdir deployed && cp sample/build/app deployed && rm -r sample"));
  return tree.must("VCC_FALLBACK=error deployed/app").all();
}

TEST_CASE("the tarball builds a program that deploys as one file, and holds the manuals") {
  const Tree tree;
  pack(tree, "TGZ");
  tree.must("mkdir prefix && tar -xf packed/vcc-*.tar.gz -C prefix --strip-components=1");
  CHECK(run_sample(tree, "\"$PWD/prefix\"", "-DSTATIC_RUNTIME=ON") == "1 4 9 16\n");
  CHECK(occurrences(tree.must("ldd deployed/app").out, "libvcc") == 0);
  CHECK(tree.has("prefix/lib/libvcc-plugin.so"));
  CHECK(tree.must("prefix/bin/vcc --version").out.starts_with("vcc 0."));
  CHECK(tree.read("prefix/share/man/man1/vcc.1") == Mentions{".SS vcc cache export", "\\-\\-fast\\-math", "VCC_TUNE"});

  const auto complete = [&](const std::string& words) {
    return tree
        .must(cat("bash -c '. prefix/share/bash-completion/completions/vcc; COMP_WORDS=(vcc ", words,
                  "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _vcc; echo \"${COMPREPLY[@]}\"'"))
        .out;
  };
  CHECK(complete("w") == "warmup\n");
  CHECK(complete("cache ex") == "export\n");
  CHECK(complete("build src --fa") == "--fast-math\n");
  CHECK(complete("run --device n") == "native\n");
  CHECK(complete("build -o w") == "\n");
}

TEST_CASE("the Debian packages name what they need, and work together" *
          doctest::skip(!is_installed("dpkg-shlibdeps"))) {
  const Tree tree;
  pack(tree, "DEB");
  const std::string runtime = tree.must("dpkg-deb --field packed/vcc-runtime_*.deb Depends").out;
  CHECK(runtime == Mentions{"libc6", "libstdc++6"});
  CHECK(occurrences(runtime, "llvm") + occurrences(runtime, "clang") == 0);
  CHECK(tree.must("dpkg-deb --field packed/vcc_*.deb Depends").out ==
        Mentions{"vcc-runtime (= ", "clang-22", "libclang-cpp22", "libllvm22"});
  tree.must("for package in packed/*.deb; do dpkg-deb --extract \"$package\" root; done");
  CHECK(run_sample(tree, "\"$PWD/root/usr\"", "") == "1 4 9 16\n");
  CHECK(tree.must("ldd deployed/app").out == Mentions{"/root/usr/lib/libvcc.so.0"});
}

}  // namespace
}  // namespace vcc::test
