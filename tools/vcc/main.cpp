// The command line: what each command takes.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "commands.hpp"
#include "manual.hpp"
#include "support/limits.hpp"

namespace {

using namespace vcc::cli;

constexpr int wrong_usage = 2;

// The check passes unless `parse` throws.
std::function<std::string(const std::string&)> parsed_by(const std::function<void(const std::string&)>& parse) {
  return [parse](const std::string& text) -> std::string {
    try {
      parse(text);
      return "";
    } catch (const std::exception& error) {
      return error.what();
    }
  };
}

void add_compiler_options(CLI::App& command, CompilerArguments& arguments) {
  arguments.limits.processes = vcc::usable_cores();
  command.add_flag("--fast-math", arguments.fast_math, "Let arithmetic be reordered and approximated");
  command.add_flag("--check", arguments.check, "Stop kernels at a bad index, an uninitialised read or a race; slow");
  command.add_flag("-g", arguments.line_tables, "Give compiled code line tables, for gdb and perf");
  command
      .add_option("-j,--jobs", arguments.limits.processes, "Files and kernels to compile at once (default: the cores)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  command.add_option("--timeout", arguments.limits.seconds, "Processor time for one file or kernel (default: 300)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e6).description(""));
}

void add_database_options(CLI::App& command, BuildArguments& arguments) {
  CLI::Option* database =
      command.add_option("-p", arguments.database, "Take flags from this folder's compile_commands.json")
          ->type_name("DIR");
  command.add_flag("--no-compile-commands", arguments.no_database, "Do not look for a compile_commands.json")
      ->excludes(database);
  CLI::Option* objects =
      command.add_option("--objects", arguments.objects, "Build only the sources of the object files listed here")
          ->type_name("FILE")
          ->needs(database);
  command.add_option("--helper-objects", arguments.peer_objects, "More object files, whose sources only lend helpers")
      ->type_name("FILE")
      ->needs(objects);
}

CLI::App* add_build(CLI::App& app, BuildArguments& arguments) {
  CLI::App* command = app.add_subcommand("build", "Compile the kernels of a source tree");
  command->add_option("PATH", arguments.paths, "Folders or source files (default: .)")->type_name("");
  command->add_option("-o,--output", arguments.output, "Where artifacts go (default: vcc-out in the tree)")
      ->type_name("DIR");
  add_database_options(*command, arguments);
  command->add_option("--embed", arguments.embed, "Also write the artifacts as a C++ file, to link into the program")
      ->type_name("FILE");
  CLI::Option* depfile =
      command->add_option("--depfile", arguments.depfile, "List the files that were read, for Make or Ninja")
          ->type_name("FILE");
  command->add_option("--depfile-target", arguments.depfile_target, "What depends on them (default: the embedded file)")
      ->type_name("FILE")
      ->needs(depfile);
  command
      ->add_option("--target", arguments.targets,
                   "native (default), native:ARCH, native:LEVEL, cuda, opencl or hexagon[:vNN], with commas")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(parsed_by([](const std::string& target) { vcc::build::hosts_for({target}, false); }));
  add_compiler_options(*command, arguments.compiler);
  command->add_flag("--json", arguments.json, "Report as JSON");
  command->add_flag("-q,--quiet", arguments.quiet, "Print only problems");
  command->footer(
      "Flags after -- go to the C++ front end. With no compile_commands.json, give it the -D and -I flags that the\n"
      "host compiler gets.\n\n"
      "Example:\n  vcc build src -o build/vcc-out -- -DNDEBUG -Ithird_party");
  return command;
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App* command = app.add_subcommand("run", "Build a program and its kernels, then run it");
  command->add_option("PATH", arguments.path, "The program's folder, or its one source file")
      ->type_name("")
      ->required();
  command->add_option("--device", arguments.device, "The default context's device")->type_name("NAME");
  add_compiler_options(*command, arguments.compiler);
  command->footer(
      "Arguments after -- go to the program. CXX names the host compiler; CXXFLAGS go to both compilers,\n"
      "and LDFLAGS to the link.\n\n"
      "Example:\n  vcc run samples/first --device cpu");
  return command;
}

CLI::App* add_inspect(CLI::App& app, InspectArguments& arguments) {
  CLI::App* command = app.add_subcommand("inspect", "Show what artifacts hold");
  command->add_option("PATH", arguments.path, "An artifact, or a folder of them")->type_name("")->required();
  command->add_option("--level", arguments.level, "Only this instruction set, such as x86-64-v3")->type_name("NAME");
  command->add_option("--variant", arguments.variant, "Only this variant, such as default")->type_name("NAME");
  command->add_flag("--schedules", arguments.schedules, "Add each loop's schedule, as vcc-opt takes it");
  command->add_option("--after", arguments.after, "Add one variant's IR after these passes or stages, or after all")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(parsed_by(check_pass_name));
  command->add_flag("--ir", arguments.ir, "Add the portable LLVM IR");
  command->add_flag("--lowered", arguments.lowered, "Add the IR that this vcc generates code from");
  command->add_flag("--asm", arguments.assembly, "Add the machine code, disassembled");
  command->add_flag("--json", arguments.json, "Report as JSON");
  command->footer("Example:\n  vcc inspect vcc-out/demo/axpy.bin --asm --level x86-64-v3");
  return command;
}

CLI::App* add_warmup(CLI::App& app, WarmupArguments& arguments) {
  CLI::App* command = app.add_subcommand("warmup", "Tune and specialise kernels, and fill the cache");
  command->add_option("DIR", arguments.folder, "The artifacts (default: vcc-out)")->type_name("");
  command->add_flag("--dry-run", arguments.options.dry_run, "Skip the launches themselves");
  command->add_option("--workload", arguments.workloads, "Launches that VCC_RECORD wrote, or typed by hand")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command->add_option("--axis", arguments.axes, "Sizes for a run-time axis; every combination is warmed")
      ->type_name("NAME=SIZES")
      ->allow_extra_args(false)
      ->check(parsed_by(parse_axis_option));
  command->add_option("--device", arguments.device, "The device (default: as for a program)")->type_name("NAME");
  command->add_option("--timeout", arguments.options.timeout, "When a launch counts as hung (default: 10)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e6).description(""));
  command
      ->add_option("--search", arguments.options.search,
                   "How long to look for faster schedules of each launch (default: 5)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e6).description(""));
  command
      ->add_option("--variant", arguments.options.variant,
                   "Store this variant, such as specialised, and not the fastest")
      ->type_name("NAME");
  command->add_flag("--force", arguments.options.force, "Tune again what is already cached");
  command->add_flag("--json", arguments.json, "Report as JSON");
  command->add_flag("-q,--quiet", arguments.quiet, "Print only problems");
  command->footer(
      "Kernels whose axes are all fixed need neither --workload nor --axis.\n\n"
      "Example:\n  VCC_RECORD=launches.jsonl ./app && vcc warmup --dry-run --workload launches.jsonl\n"
      "  vcc warmup --dry-run --axis Row=1,64,4096");
  return command;
}

CLI::App* add_cache(CLI::App& app, CacheArguments& arguments) {
  CLI::App* command = app.add_subcommand("cache", "Show, ship or empty the cache of tuned choices");
  command->require_subcommand(1);
  const auto add = [&](const std::string& action, const char* description, bool takes_file) {
    CLI::App* part = command->add_subcommand(action, description);
    if (takes_file) part->add_option("FILE", arguments.file, "The whole cache, as one file")->type_name("")->required();
    part->add_flag("--json", arguments.json, "Report as JSON");
    part->callback([&arguments, action] { arguments.action = action; });
    part->footer("Example:\n  vcc cache " + action + (takes_file ? " tuned.vccache" : ""));
  };
  add("list", "Show the entries", false);
  add("export", "Write the entries to a file", true);
  add("import", "Add the entries of a file, which holds code and must be trusted as a program is", true);
  add("clear", "Remove the entries", false);
  command->footer("VCC_CACHE_DIR names the cache.\n\nExample:\n  vcc cache export tuned.vccache");
  return command;
}

struct ManualArguments {
  std::string form;
  std::string output;
};

CLI::App* add_manual(CLI::App& app, ManualArguments& arguments) {
  CLI::App* command = app.add_subcommand("manual", "Print the man page, or a shell's completion");
  command->add_option("FORM", arguments.form, "man, bash or zsh")
      ->type_name("")
      ->required()
      ->check(CLI::IsMember({"man", "bash", "zsh"}).description(""));
  command->add_option("-o,--output", arguments.output, "Write it to a file")->type_name("FILE");
  command->footer("An installation has all three in share/.\n\nExample:\n  source <(vcc manual bash)");
  return command;
}

CommandHelp help_of(const CLI::App& app) {
  CommandHelp help{app.get_name(), app.get_description(), app.get_footer(), {}, {}};
  for (const CLI::Option* option : app.get_options()) {
    OptionHelp& entry = help.options.emplace_back(OptionHelp{{}, "", option->get_description()});
    for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
    if (entry.names.empty()) entry.names.push_back(option->get_name());
    if (option->get_expected_max() > 0) entry.value = option->get_type_name();
  }
  for (const CLI::App* command : app.get_subcommands({})) help.commands.push_back(help_of(*command));
  return help;
}

int manual_command(const ManualArguments& arguments, const CLI::App& app) {
  const auto write = arguments.form == "man" ? man_page : arguments.form == "bash" ? bash_completion : zsh_completion;
  const std::string text = write(help_of(app));
  if (arguments.output.empty()) {
    std::cout << text;
  } else {
    vcc::save_file(arguments.output, {text});
  }
  return 0;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Compiles C++ functions marked [[device]] ahead of time.", "vcc");
  app.set_version_flag("--version", "vcc " VCC_VERSION);
  app.footer("Example:\n  vcc build . && g++ -std=c++20 main.cpp $(pkg-config --cflags --libs vcc) && ./a.out");
  app.require_subcommand(0, 1);
  BuildArguments build;
  RunArguments run;
  InspectArguments inspect;
  WarmupArguments warmup;
  CacheArguments cache;
  bool devices_as_json = false;
  const CLI::App* build_app = add_build(app, build);
  const CLI::App* run_app = add_run(app, run);
  const CLI::App* inspect_app = add_inspect(app, inspect);
  const CLI::App* warmup_app = add_warmup(app, warmup);
  const CLI::App* cache_app = add_cache(app, cache);
  CLI::App* devices_app = app.add_subcommand("devices", "List the devices that kernels can run on");
  devices_app->add_flag("--json", devices_as_json, "Report as JSON");
  devices_app->footer("Example:\n  vcc devices --json");
  ManualArguments manual;
  const CLI::App* manual_app = add_manual(app, manual);

  // What follows "--" is another program's, and must reach it untouched.
  char** const separator = std::find(argv + 1, argv + argc, std::string_view("--"));
  const std::vector<std::string> passed_on(std::min(separator + 1, argv + argc), argv + argc);
  try {
    app.parse(static_cast<int>(separator - argv), argv);
    if (app.get_subcommands().empty())
      throw CLI::RequiredError("A command (build, run, inspect, warmup, cache, devices or manual)");
    if (!passed_on.empty() && !*build_app && !*run_app) throw CLI::ExtrasError(passed_on);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    if (error.get_name() == "ExtrasError" && (*build_app || *run_app))
      std::cerr << (*build_app ? "Compiler flags" : "The program's arguments") << " go after --.\n";
    return wrong_usage;
  }

  build.flags = run.program_arguments = passed_on;
  if (*build_app) return build_command(build);
  if (*run_app) return run_command(run);
  if (*warmup_app) return warmup_command(warmup);
  if (*cache_app) return cache_command(cache);
  if (*manual_app) return manual_command(manual, app);
  return *inspect_app ? inspect_command(inspect) : devices_command(devices_as_json);
}

}  // namespace

int main(int argc, char** argv) {
  // A limit on file sizes is then an error that names the file, as a full disk is. Unlike SIG_IGN, a handler does not
  // pass to the programs that vcc runs.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const int status = dispatch(argc, argv);
    if (!std::cout.flush()) throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "vcc: error: " << error.what() << '\n';
    return 1;
  }
}
