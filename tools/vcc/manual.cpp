#include "manual.hpp"

#include <functional>
#include <sstream>

#include "support/text.hpp"

namespace vcc::cli {
namespace {

// Each command, with the words that lead to it: "vcc cache list".
void for_each_command(const CommandHelp& command, const std::string& path,
                      const std::function<void(const CommandHelp&, const std::string&)>& visit) {
  visit(command, path);
  for (const CommandHelp& inner : command.commands) for_each_command(inner, path + ' ' + inner.name, visit);
}

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char letter : text) escaped += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  return escaped;
}

// Indented lines are examples.
std::string roff_paragraphs(const std::string& text) {
  std::string page = ".PP\n";
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    page += line.empty() ? ".PP\n" : line.starts_with(' ') ? cat(".EX\n", roff(line), "\n.EE\n") : roff(line) + '\n';
  return page;
}

constexpr std::pair<const char*, const char*> variables[] = {
    {"VCC_DEVICE", "The default context's device."},
    {"VCC_KERNEL_DIR", "Artifact folders, separated by colons."},
    {"VCC_FALLBACK", "When a kernel has no usable artifact: warn (default), error or allow."},
    {"VCC_TUNE", "cached (default), online or frozen."},
    {"VCC_CACHE_DIR", "The cache of tuned choices (default: $XDG_CACHE_HOME/vcc)."},
    {"VCC_CACHE_LIMIT", "The cache's size (default: 256M)."},
    {"VCC_RECORD", "A file that receives each distinct launch, for vcc warmup --workload."},
    {"VCC_PROFILE", "A file that receives a trace of launches, copies and tuning, for Perfetto."},
    {"VCC_DRIVER_PATH", "Driver libraries, or folders of them, separated by colons."},
    {"VCC_TIMEOUT", "Seconds after which a kernel on hexagon counts as hung."},
    {"VCC_THREADS", "Worker threads (default: the cores that the process may use)."},
    {"VCC_ARENA_SIZE", "The size of the arena, such as 512M."},
    {"VCC_CPU_LEVEL", "The highest instruction set to use: x86-64-v2, x86-64-v3 or x86-64-v4."},
    {"VCC_VARIANT",
     "A variant to use wherever its preconditions hold. Of several, with commas, the first that a kernel has."},
    {"VCC_PERF_MAP", "1 writes /tmp/perf-PID.map, and 0 does not."},
    {"VCC_HEXAGON_MEMORY", "The memory of a hexagon chip."},
    {"VCC_QEMU_HEXAGON", "The emulator that runs a hexagon chip."},
};

// The words that may come next, or nothing where a file's name does.
std::string choices_for(const std::string& option) {
  if (option == "--target") return "native native:aarch64 native:x86_64 cuda opencl hexagon";
  if (option == "--level") return "x86-64-v2 x86-64-v3 x86-64-v4 aarch64 sm_75 spirv-1.2 hexagon-v67";
  if (option == "--device") return "$(\"${words[@]:0:1}\" devices 2>/dev/null | cut -d' ' -f1)";
  return "";
}

// A shell function, for bash and zsh alike. From the words so far, it sets `choices`, or leaves that empty for a file.
std::string choosing_function(const CommandHelp& vcc) {
  std::string descents;
  std::string values;
  std::string options;
  for_each_command(vcc, "vcc", [&](const CommandHelp& command, const std::string& path) {
    std::vector<std::string> names;
    std::vector<std::string> inner;
    for (const OptionHelp& option : command.options) {
      if (option.is_positional()) continue;
      for (const std::string& name : option.names) {
        names.push_back(name);
        if (!option.value.empty())
          values += cat("    '", path, ' ', name, "') choices=\"", choices_for(name), "\"; return ;;\n");
      }
    }
    inner.reserve(command.commands.size());
    for (const CommandHelp& next : command.commands) inner.push_back(next.name);
    descents += cat(descents.empty() ? "" : " | ", '\'', path, '\'');
    options += cat("    '", path, "') options='", join(names, " "), "' choices='", join(inner, " "), "' ;;\n");
  });
  return cat("_vcc_choose() {\n  local current=$1 command=vcc word='' options=''\n  shift\n  choices=''\n",
             "  for word in \"$@\"; do\n    [[ $word != -- ]] || return 0\n", "    case \"$command $word\" in ",
             descents, ") command=\"$command $word\" ;; esac\n  done\n", "  case \"$command $word\" in\n", values,
             "  esac\n  case $command in\n", options, "  esac\n  [[ $current != -* ]] || choices=$options\n}\n");
}

}  // namespace

std::string man_page(const CommandHelp& vcc) {
  std::string page = ".TH VCC 1 \"\" \"vcc " VCC_VERSION
                     "\"\n.SH NAME\nvcc \\- ahead\\-of\\-time compiler for C++ kernels\n"
                     ".SH SYNOPSIS\n.B vcc\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n";
  for_each_command(vcc, "vcc", [&](const CommandHelp& command, const std::string& path) {
    page += cat(&command == &vcc ? "" : ".SS " + roff(path) + '\n', roff(command.description),
                command.description.ends_with('.') ? "\n" : ".\n");
    for (const OptionHelp& option : command.options)
      if (&command == &vcc || option.names.back() != "--help")
        page += cat(".TP\n\\fB", roff(join(option.names, ", ")), "\\fR",
                    option.value.empty() ? "" : " \\fI" + roff(option.value) + "\\fR", '\n', roff(option.description),
                    '\n');
    page += roff_paragraphs(command.footer);
    if (&command == &vcc) page += ".SH COMMANDS\n";
  });
  page += ".SH ENVIRONMENT\nPrograms that use the runtime read these.\n";
  for (const auto& [name, meaning] : variables) page += cat(".TP\n.B ", name, '\n', roff(meaning), '\n');
  return page + ".SH EXIT STATUS\n0 on success, 1 on failure and 2 on wrong usage.\n";
}

std::string bash_completion(const CommandHelp& vcc) {
  return "# shellcheck shell=bash\n" + choosing_function(vcc) + R"(
_vcc() {
  local choices current=${COMP_WORDS[COMP_CWORD]} words=("${COMP_WORDS[@]}")
  _vcc_choose "$current" "${words[@]:1:COMP_CWORD-1}"
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _vcc vcc
)";
}

std::string zsh_completion(const CommandHelp& vcc) {
  return "#compdef vcc\n" + choosing_function(vcc) + R"(
local choices
_vcc_choose "$PREFIX" "${(@)words[2,CURRENT-1]}"
if [[ -n $choices ]]; then compadd -- ${=choices}; else _files; fi
)";
}

}  // namespace vcc::cli
