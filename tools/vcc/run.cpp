// vcc run. Both compilers get the same sources and flags, and the program sees no other artifacts than these.
#include <llvm/ADT/STLExtras.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vcc/error.hpp>

#include <atomic>
#include <csignal>
#include <cstring>
#include <iostream>

#include "build/compile_commands.hpp"
#include "build/installation.hpp"
#include "build/jobs.hpp"
#include "commands.hpp"
#include "runtime/device/device.hpp"
#include "support/contain.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::cli {
namespace {

using Words = std::vector<std::string>;

Words words_of(const char* variable, const char* otherwise = "") {
  return build::split_command(environment(variable).value_or(otherwise));
}

std::atomic<pid_t> running_program;
std::atomic<int> last_signal;

// Returns the status as a shell reports it.
int execute(Words command, std::atomic<pid_t>* published = nullptr) {
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t child = 0;
  if (const int code = posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ); code != 0)
    throw Error(cat("cannot run ", command[0], ": ", std::generic_category().message(code)));
  if (published != nullptr) *published = child;
  const int status = wait_for(child);
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  if (WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE)
    std::cerr << "vcc: " << fs::path(command[0]).filename().string() << " ended with: " << strsignal(WTERMSIG(status))
              << '\n';
  return 128 + WTERMSIG(status);
}

bool compile_program(const build::SourceTree& tree, const Words& flags, unsigned jobs, const fs::path& program) {
  std::vector<fs::path> sources = tree.sources;
  std::erase_if(sources, build::is_header);
  if (sources.empty()) throw Error(cat("there is no C++ source file in ", display_path(tree.roots.front())));

  const Words compiler = words_of("CXX", "c++");
  Words objects(sources.size());
  std::atomic<bool> failed = false;
  build::run_jobs(jobs, sources.size(), [&](std::size_t i) {
    objects[i] = program.parent_path() / cat(i, ".o");
    const bool plain_c = sources[i].extension() == ".c";
    Words command = compiler;
    // A file that marks kernels need not include vcc's header, which otherwise silences the attribute.
    command.insert(command.end(), {plain_c ? "-std=gnu17" : "-std=c++20", "-O2", "-Wno-attributes", "-I",
                                   build::installation() / "include"});
    llvm::append_range(command, flags);
    llvm::append_range(command, tree.include_flags(sources[i]));
    command.insert(command.end(), {"-c", "-x", plain_c ? "c" : "c++", sources[i], "-o", objects[i]});
    if (execute(command) != 0) failed = true;
  });
  if (failed) return false;

  const std::string libraries = build::installation() / "lib";
  Words command = compiler;
  for (const Words& part : {flags, objects, words_of("LDFLAGS")}) llvm::append_range(command, part);
  command.insert(command.end(),
                 {"-o", program, "-pthread", "-L", libraries, "-Xlinker", "-rpath", "-Xlinker", libraries, "-lvcc"});
  return execute(command) == 0;
}

void forward_signals(std::initializer_list<int> numbers) {
  for (const int forwarded : numbers) {
    std::signal(forwarded, [](int number) {
      last_signal = number;
      if (running_program > 0) kill(running_program, number);
    });
  }
}

// In a child, so that a signal ends the work and leaves this process to remove `folder`. Returns the status.
int build_in_child(const fs::path& folder, const std::function<bool()>& work) {
  const pid_t child = fork_dependent();
  if (child == 0) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_DFL);
    // The compilers' own temporary files then go with it.
    setenv("TMPDIR", folder.c_str(), 1);
    try {
      _exit(work() ? 0 : 1);
    } catch (const std::exception& error) {
      std::cerr << "vcc: error: " << error.what() << '\n';
      _exit(1);
    }
  }
  running_program = child;
  if (last_signal != 0) kill(child, last_signal);
  const int status = wait_for(child);
  running_program = 0;
  return last_signal != 0 ? 128 + last_signal : status == 0 ? 0 : 1;
}

}  // namespace

int run_command(const RunArguments& arguments) {
  const detail::DeviceListing device =
      detail::find_device(arguments.device, [&](std::string_view) { return !arguments.compiler.check; });
  if (!arguments.device.empty()) setenv("VCC_DEVICE", arguments.device.c_str(), 1);
  build::Selection selection;
  selection.tree = build::scan_tree({arguments.path});
  selection.flags = words_of("CXXFLAGS");
  if (arguments.compiler.line_tables) selection.flags.emplace_back("-g");
  selection.folder = fs::current_path();
  BuildArguments build;
  build.compiler = arguments.compiler;
  // The program may open the default device too, and a driver from outside starts from any target's bitcode.
  build.targets = {"native"};
  if (device.info.target != nullptr && device.driver->finalize == nullptr)
    build.targets.emplace_back(device.info.target);
  forward_signals({SIGINT, SIGTERM, SIGHUP});
  const TemporaryFolder folder;
  const fs::path program = folder.path() / "program";
  const int status = build_in_child(folder.path(), [&] {
    return !build_kernels(selection, build, folder.path() / "vcc-out").failed &&
           compile_program(selection.tree, selection.flags, arguments.compiler.limits.processes, program);
  });
  if (status != 0) return status;

  // The terminal sends the program SIGINT itself.
  std::signal(SIGINT, [](int) {});
  unsetenv("VCC_KERNEL_DIR");
  Words command{program};
  llvm::append_range(command, arguments.program_arguments);
  return execute(command, &running_program);
}

}  // namespace vcc::cli
