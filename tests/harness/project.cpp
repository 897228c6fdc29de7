#include "harness/project.hpp"

#include <doctest/doctest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>
#include <vector>

#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

int run_shell(std::string script) {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    if (!std::string_view(*variable).starts_with("VCC_")) variables.push_back(*variable);
  variables.push_back(nullptr);

  std::string shell = "sh";
  std::string option = "-c";
  char* const arguments[] = {shell.data(), option.data(), script.data(), nullptr};
  pid_t child = 0;
  REQUIRE(posix_spawnp(&child, "sh", nullptr, nullptr, arguments, variables.data()) == 0);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

Project::Project(std::string_view name) : path_(root_.path() / name) { fs::create_directory(path_); }

void Project::write(const fs::path& file, std::string_view content) const {
  write_file_atomically(path_ / file, content);
}

std::string Project::read(const fs::path& file) const {
  const auto content = read_file(path_ / file);
  REQUIRE_MESSAGE(content.has_value(), "there is no ", file.string());
  return *content;
}

bool Project::has(const fs::path& file) const { return fs::exists(path_ / file); }

void Project::edit(const fs::path& file, std::string_view from, std::string_view to) const {
  std::string content = read(file);
  const std::size_t at = content.find(from);
  REQUIRE(at != std::string::npos);
  write(file, content.replace(at, from.size(), to));
}

Outcome Project::run(const std::string& command) const {
  const std::string build = shell_quoted(VCC_BUILD_FOLDER);
  const fs::path out = root_.path() / ".out";
  const fs::path err = root_.path() / ".err";
  const int status = run_shell(cat("exec </dev/null >", shell_quoted(out.string()), " 2>", shell_quoted(err.string()),
                                   "\nexport LC_ALL=C PATH=", build, "/bin:\"$PATH\" PKG_CONFIG_PATH=", build,
                                   "/lib/pkgconfig XDG_CACHE_HOME=", shell_quoted((root_.path() / ".cache").string()),
                                   "\ncd ", shell_quoted(path_.string()), " || exit 126\n", command));
  return {status, read_file(out).value_or(""), read_file(err).value_or("")};
}

Outcome Project::must(const std::string& command) const {
  Outcome outcome = run(command);
  REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.all());
  return outcome;
}

bool is_installed(std::string_view program) {
  std::istringstream folders(environment("PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');)
    if (access((fs::path(folder) / program).c_str(), X_OK) == 0) return true;
  return false;
}

}  // namespace vcc::test
