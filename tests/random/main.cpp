// Compares every variant of random kernels, on every CPU level and on other devices, with the original body.
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vcc/kernel_path.hpp>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <map>

#include "compiler/schedule/schedule.hpp"
#include "edf/artifact.hpp"
#include "runtime/device/device.hpp"
#include "support/contain.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "trial.hpp"

namespace random_kernels {
namespace {

namespace fs = vcc::fs;
using vcc::cat;

constexpr int skipped_status = 77;
constexpr unsigned seconds_per_launch = 30;

#ifdef __x86_64__
const std::vector<std::string> all_levels{"x86-64-v2", "x86-64-v3", "x86-64-v4", "hexagon-v67"};
#else
const std::vector<std::string> all_levels{"aarch64", "hexagon-v67"};
#endif

// These run only when they are named.
const std::map<std::string, std::string> gpu_of_level{{"sm_75", "cuda"}, {"spirv-1.2", "opencl"}};

// Which is also the target's name.
std::string device_of(const std::string& level) {
  return level.starts_with("hexagon") ? "hexagon" : gpu_of_level.contains(level) ? gpu_of_level.at(level) : "native";
}

// Asked in a child, since a GPU's driver would not survive the forks to come.
bool is_present(const std::string& level) {
  const auto ask = [&] { return vcc::join(vcc::detail::find_device(device_of(level)).levels(), " "); };
  try {
    return vcc::contained(ask, seconds_per_launch).find(level) != std::string::npos;
  } catch (const vcc::Error&) {
    return false;
  }
}

template <class Visit>
void for_each_schedule(const std::vector<vcc::edf::Image>& images, Visit visit) {
  for (const vcc::edf::Image& image : images)
    for (const vcc::edf::Variant& variant : image.variants)
      for (const vcc::edf::LoopNote& note : variant.loops)
        if (!note.schedule.empty()) visit(vcc::compiler::parse_schedule(note.schedule));
}

struct Options {
  std::uint64_t first = 1;
  std::uint64_t count = 1;
  std::uint64_t batch = 25;
  std::vector<std::string> levels = all_levels;
  std::vector<std::string> build_options;
  std::vector<std::string> host_flags;
  std::string compiler = VCC_COMMAND;
  std::string family;
  std::string source;
  std::string keep;
  bool print = false;
  bool random_schedules = false;
  bool original_only = false;
};

// Shared with the process that tests a kernel, so that a crash can be reported too.
struct Progress {
  char doing[512];
  std::uint64_t launches;
  std::uint64_t in_lanes;  // kernels for which some variant has vector code of vcc's making or of LLVM's
  std::array<std::uint64_t, static_cast<std::size_t>(vcc::compiler::Form::InTeam)> forms;  // how many regions had each
};

// With a `log`, standard error goes there.
pid_t spawn(std::vector<std::string> command, const fs::path& log = {}) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  pid_t process = 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!log.empty())
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  const int error = posix_spawn(&process, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw vcc::Error(cat("cannot run ", command[0], ": ", std::strerror(error)));
  return process;
}

int wait_for(pid_t process) {
  int status = 0;
  if (process < 0 || waitpid(process, &status, 0) < 0) throw vcc::Error(cat("lost a process: ", std::strerror(errno)));
  return status;
}

class Runner {
 public:
  explicit Runner(const Options& options) : options_(options) {
    void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) throw vcc::Error("out of memory");
    progress_ = static_cast<Progress*>(shared);
  }

  const Progress& progress() const { return *progress_; }

  // Returns the seeds that failed.
  std::vector<std::string> run_batch(const std::vector<Kernel>& kernels, const fs::path& folder) {
    vcc::write_file_atomically(folder / "kernels.cpp", options_.source.empty()
                                                           ? source_file(kernels)
                                                           : vcc::read_file(options_.source).value());
    std::vector<std::uint64_t> seeds(kernels.size());
    std::ranges::transform(kernels, seeds.begin(), &Kernel::seed);
    vcc::write_file_atomically(folder / "module.cpp", module_source("kernels.cpp", seeds));

    std::vector<std::string> host{HOST_COMPILER, "-std=c++20", "-w", "-shared", "-fPIC", "-I", VCC_INCLUDE_FOLDER};
    host.insert(host.end(), {folder / "module.cpp", "-o", folder / "module.so"});
    // Otherwise their original bodies would take most of the time.
    if (std::ranges::any_of(kernels, is_nest)) host.emplace_back("-O1");
    host.insert(host.end(), options_.host_flags.begin(), options_.host_flags.end());
    const pid_t host_compiler = spawn(host);
    const bool built = options_.original_only || build_kernels(folder);
    if (wait_for(host_compiler) != 0) throw vcc::Error("the host compiler refused the generated code");

    std::vector<std::string> failed;
    for (const Kernel& kernel : kernels) {
      // One kernel may have brought the compiler down, and taken the others' artifacts with it.
      if (!built && kernels.size() > 1 && !fs::exists(artifact_path(kernel, folder))) {
        std::ranges::move(run_batch({kernel}, folder / cat("seed_", kernel.seed)), std::back_inserter(failed));
      } else if (!passes(kernel, folder)) {
        failed.push_back(cat(kernel.seed));
      }
    }
    if (!built && failed.empty()) throw vcc::Error("`vcc build` failed on a batch, but on none of its kernels alone");
    return failed;
  }

 private:
  static std::string artifact_path(const Kernel& kernel, const fs::path& folder) {
    return vcc::kernel_path((folder / "vcc-out").string(), "generated", cat("generated::seed_", kernel.seed), "kernel");
  }

  bool build_kernels(const fs::path& folder) const {
    fs::remove_all(folder / "vcc-out");
    std::vector<std::string> command{options_.compiler,      "build", "--quiet",
                                     folder / "kernels.cpp", "-o",    folder / "vcc-out"};
    for (const std::string& level : options_.levels)
      command.insert(command.end(), {"--target", device_of(level) == "native" ? "native:" + level : device_of(level)});
    command.insert(command.end(), options_.build_options.begin(), options_.build_options.end());
    command.insert(command.end(), {"--", "-w"});
    // It remarks on every plain loop that a GPU's image has.
    const bool built = wait_for(spawn(command, folder / "build.log")) == 0;
    if (!built) std::cerr << vcc::read_file(folder / "build.log").value_or("");
    return built;
  }

  void announce(const std::string& doing) const {
    std::snprintf(progress_->doing, sizeof(progress_->doing), "%s", doing.c_str());
    alarm(seconds_per_launch);
  }

  void report(const Kernel& kernel, const std::string& fault) const {
    std::cout << "FAILED seed " << kernel.seed << ", " << progress_->doing << ": " << fault << '\n' << std::flush;
  }

  bool passes(const Kernel& kernel, const fs::path& folder) const {
    const pid_t child = fork();
    if (child == 0) {
      try {
        _exit(compare(kernel, folder) ? 0 : 1);
      } catch (const std::exception& error) {
        report(kernel, error.what());
        _exit(1);
      }
    }
    const int status = wait_for(child);
    if (WIFSIGNALED(status)) report(kernel, WTERMSIG(status) == SIGALRM ? "never ended" : strsignal(WTERMSIG(status)));
    if (status != 0)
      std::cout << "  its source: " << vcc::display_path(vcc::executable_path()) << " --print " << kernel.seed << '\n'
                << std::flush;
    return status == 0;
  }

  void reschedule(const Kernel& kernel, const fs::path& folder) const {
    announce("compiling random schedules");
    alarm(0);
    if (wait_for(spawn({RESCHEDULE_COMMAND, artifact_path(kernel, folder), cat(kernel.seed)})) != 0)
      throw vcc::Error("the compiler failed");
  }

  void count_schedules(const std::vector<vcc::edf::Image>& images) const {
    bool has_vectors = false;
    for_each_schedule(images, [&](const vcc::compiler::Schedule& schedule) {
      has_vectors |= schedule.is_in_lanes() || schedule.vectorized;
      if (const auto form = static_cast<std::size_t>(schedule.form); form < progress_->forms.size())
        ++progress_->forms[form];
    });
    if (has_vectors) ++progress_->in_lanes;
  }

  bool compare(const Kernel& kernel, const fs::path& folder) const {
    announce("loading");
    void* module = dlopen((folder / "module.so").c_str(), RTLD_NOW);
    void* symbol = module == nullptr ? nullptr : dlsym(module, cat("seed_", kernel.seed).c_str());
    if (symbol == nullptr) throw vcc::Error(dlerror());
    auto* entry = *static_cast<Entry**>(symbol);

    const bool is_fast_math = std::ranges::count(options_.build_options, "--fast-math") != 0;
    std::vector<Trial> trials;
    vcc::Context cpu{"cpu"};
    for (int number = 0; number < trials_per_kernel; ++number) {
      Trial& trial = trials.emplace_back(kernel, number, is_fast_math ? Trial::Floats::Finite : Trial::Floats::Any);
      announce(cat("original body, ", trial.description()));
      trial.run_original(entry, cpu);
    }
    if (options_.original_only) return true;

    if (options_.random_schedules) reschedule(kernel, folder);
    announce("loading");
    const auto bytes = vcc::read_file(artifact_path(kernel, folder));
    if (!bytes) throw vcc::Error("`vcc build` wrote no artifact");
    const auto images = vcc::edf::decode(*bytes).entries.at(0).images;
    setenv("VCC_KERNEL_DIR", (folder / "vcc-out").c_str(), 1);
    count_schedules(images);
    bool right = true;
    for (const std::string& level : options_.levels) {
      const auto image = std::ranges::find(images, level, &vcc::edf::Image::level);
      if (image == images.end()) throw vcc::Error(cat("the artifact has no code for ", level));
      for (const vcc::edf::Variant& variant : image->variants)
        right = compare_variant(kernel, entry, trials, level, variant.name) && right;
    }
    return right;
  }

  bool compare_variant(const Kernel& kernel, Entry* entry, std::vector<Trial>& trials, const std::string& level,
                       const std::string& variant) const {
    if (device_of(level) == "native") setenv("VCC_CPU_LEVEL", level.c_str(), 1);
    setenv("VCC_VARIANT", variant.c_str(), 1);
    vcc::Context device{device_of(level)};
    for (Trial& trial : trials) {
      announce(cat("variant ", variant, ", ", level, ", ", trial.description()));
      ++progress_->launches;
      if (const auto difference = trial.run_and_compare(entry, device)) {
        report(kernel, *difference);
        return false;
      }
    }
    return true;
  }

  const Options& options_;
  Progress* progress_;
};

bool is_wanted(std::uint64_t seed, const std::string& wanted_family) {
  if (wanted_family.empty()) return true;
  if (seed >= first_narrow_seed) throw vcc::Error(cat("only the seeds below ", first_narrow_seed, " have families"));
  const auto family = family_of(seed);
  return family && (wanted_family == "all" || wanted_family == family_names.at(static_cast<std::size_t>(*family)));
}

// Skips the seeds of other families, so that a seed means the same kernel with `--family` and without.
std::vector<Kernel> generate_next(std::uint64_t& seed, std::uint64_t count, const std::string& family) {
  std::vector<Kernel> kernels;
  for (; kernels.size() < count; ++seed)
    if (is_wanted(seed, family)) kernels.push_back(generate(seed));
  return kernels;
}

int run(Options options) {
  std::uint64_t seed = options.first;
  if (options.print) {
    std::cout << source_file(generate_next(seed, options.count, options.family));
    return 0;
  }
  setenv("VCC_FALLBACK", "error", 1);
  std::erase_if(options.levels, [&](const std::string& level) {
    const bool absent = !is_present(level);
    if (absent) std::cout << "SKIPPED " << level << ": this machine lacks it\n" << std::flush;
    return absent;
  });
  if (options.levels.empty()) return skipped_status;

  Runner runner(options);
  std::vector<std::string> failed;
  for (std::uint64_t done = 0; done < options.count;) {
    const auto kernels = generate_next(seed, std::min(options.batch, options.count - done), options.family);
    const vcc::TemporaryFolder scratch;
    const fs::path folder =
        options.keep.empty() ? scratch.path() : fs::absolute(options.keep) / cat("from_", kernels.front().seed);
    std::ranges::move(runner.run_batch(kernels, folder), std::back_inserter(failed));
    done += kernels.size();
    std::cout << done << " of " << options.count << " kernels, " << runner.progress().in_lanes << " in lanes, "
              << runner.progress().launches << " launches compared, " << vcc::counted(failed.size(), "kernel")
              << " wrong\n"
              << std::flush;
  }
  std::cout << "Regions:";
  for (std::size_t form = 0; const std::uint64_t count : runner.progress().forms)
    std::cout << ' ' << count << ' ' << name_of(static_cast<vcc::compiler::Form>(form++));
  std::cout << '\n';
  if (!failed.empty()) std::cout << "Failed seeds: " << vcc::join(failed, " ") << '\n';
  return failed.empty() ? 0 : 1;
}

}  // namespace
}  // namespace random_kernels

int main(int argc, char** argv) {
  random_kernels::Options options;
  CLI::App app(
      "Compares every variant of random kernels, on every CPU level and on other devices, with the original body.");
  app.footer("Example: random_kernels 1000 --count 5000");
  app.add_option("seed", options.first,
                 "The first seed. From 500000, kernels are large loop nests; from 1000000, they fit an NPU; from "
                 "2000000, they are Csmith's")
      ->required();
  app.add_option("--count", options.count, "How many seeds (default 1)")->check(CLI::PositiveNumber);
  app.add_option("--batch", options.batch, "Kernels in one file (default 25)")->check(CLI::PositiveNumber);
  app.add_option("--level", options.levels, "Run only this level")
      ->check(CLI::IsMember(random_kernels::all_levels) | CLI::IsMember(random_kernels::gpu_of_level))
      ->allow_extra_args(false);
  std::vector<std::string> families(random_kernels::family_names.begin(), random_kernels::family_names.end());
  families.emplace_back("all");
  app.add_option("--family", options.family, "Take only the seeds of this family of shapes, or of all the families")
      ->check(CLI::IsMember(families));
  app.add_flag("--print", options.print, "Print the kernels' source, and run nothing");
  app.add_option("--source", options.source, "Run this file in place of the seed's own source, as when reducing it")
      ->check(CLI::ExistingFile);
  app.add_option("--compiler", options.compiler, "Another vcc than this build's")->check(CLI::ExistingFile);
  app.add_option("--keep", options.keep, "Leave the sources and artifacts in this folder");
  app.add_option("--build-option", options.build_options, "One more word for `vcc build`")->allow_extra_args(false);
  app.add_option("--host-flag", options.host_flags, "One more for the host compiler")->allow_extra_args(false);
  app.add_flag("--random-schedules", options.random_schedules, "Force random legal schedules on every variant");
  app.add_flag("--original-only", options.original_only, "Run only the original bodies, to test the generator");
  try {
    app.parse(argc, argv);
    return random_kernels::run(options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "random_kernels: error: " << error.what() << '\n';
    return 1;
  }
}
