// Checks and times vcc on a GPU, beside hand-written CUDA, cuBLAS and a device-to-device copy.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <set>

#include "cuda_peer.hpp"
#include "report.hpp"
#include "runtime/device/device.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "workloads.hpp"

namespace bench::gpu {
namespace {

struct Options {
  std::string device = "cuda";
  std::vector<std::string> only;
  bool check = false;
  bool fast_math = false;
  bool all_variants = false;
};

class Benchmark {
 public:
  explicit Benchmark(const Options& options) : options_(options) {
    setenv("VCC_FALLBACK", "error", 1);
    // With no stored choice, the default variant is the compiler's.
    setenv("VCC_TUNE", "cached", 1);
    setenv("VCC_CACHE_DIR", cache_.path().c_str(), 1);

    const vcc::detail::DeviceListing device = vcc::detail::find_device(options.device);
    if (device.info.target == nullptr) throw vcc::Error(vcc::cat("the device ", device.name, " runs no compiled code"));
    const vcc::fs::path module = folder_ / vcc::cat("cuda-", build(), ".so");
    if (std::string_view(device.info.target) == "cuda" && vcc::fs::exists(module))
      faults_.attempt("the CUDA peer", [&] { peer_.emplace(module, static_cast<int>(device.index)); });
    std::cout << device.info.model << " (" << device.name << "), " << build() << "; "
              << (peer_ ? peer_->versions() : "no CUDA peer") << '\n'
              << std::flush;
  }

  // Whether every contender was right.
  bool run() {
    for_each_workload([&](const Workload& workload) { check_odd_sizes(workload); });
    std::cout << vcc::counted(right_, "result") << " right at odd sizes\n" << std::flush;
    if (!options_.check) {
      std::vector<Result> results;
      for_each_workload([&](const Workload& workload) { results.push_back(measure(workload)); });
      if (options_.all_variants) print_every_contender(std::cout, results);
      print_summary(std::cout, results);
    }
    if (faults_.count() != 0) std::cout << "FAILED, with " << vcc::counted(faults_.count(), "error") << '\n';
    return faults_.count() == 0;
  }

 private:
  std::string build() const { return options_.fast_math ? "fast-math" : "ieee"; }

  void for_each_workload(const std::function<void(const Workload&)>& visit) {
    for (const Workload& workload : workloads())
      if (options_.only.empty() || std::ranges::count(options_.only, workload.row.name) != 0)
        faults_.attempt(workload.row.name, [&] { visit(workload); });
  }

  // The peers come before vcc, since the first contender is the reference.
  void add_contenders(std::vector<Contender>& all, const Problem& problem, Group group) {
    const auto add = [&](const std::vector<Contender>& more) { all.insert(all.end(), more.begin(), more.end()); };
    if (peer_) faults_.attempt(title_of(problem) + " by CUDA", [&] { add(peer_->contenders(problem)); });
    faults_.attempt(title_of(problem) + " by vcc",
                    [&] { add(vcc_contenders(problem, group, options_.device, folder_ / build())); });
  }

  void check_odd_sizes(const Workload& workload) {
    Problem problem(workload.row, workload.row.odd_sizes);
    std::vector<Contender> all{original_body(problem)};
    add_contenders(all, problem, workload.group);
    const std::vector<Contender> right = keep_right(problem, all, faults_);
    if (!right.empty()) right_ += right.size() - 1;
  }

  Result measure(const Workload& workload) {
    Problem problem(workload.row, workload.row.sizes);
    std::optional<Problem> copied;
    std::vector<Contender> all;
    add_contenders(all, problem, workload.group);
    all = keep_right(problem, all, faults_);
    if (peer_ && workload.row.name == "triad") {
      all.push_back(peer_->contenders(copied.emplace(copy_probe(), copy_probe().sizes)).at(0));
      all.back().kind = Kind::Copy;
    }
    return {&workload.row, race(problem, all, faults_)};
  }

  const Options& options_;
  const vcc::fs::path folder_ = vcc::executable_path().parent_path().parent_path() / "gpu_bench";
  const vcc::TemporaryFolder cache_;
  std::optional<CudaPeer> peer_;
  Faults faults_;
  std::size_t right_ = 0;
};

std::set<std::string> kernel_names() {
  std::set<std::string> names;
  for (const Workload& workload : workloads()) names.insert(workload.row.name);
  return names;
}

}  // namespace
}  // namespace bench::gpu

int main(int argc, char** argv) {
  using namespace bench::gpu;
  Options options;
  CLI::App app("Checks and times vcc on a GPU, beside hand-written CUDA, cuBLAS and a copy.", "gpu_bench");
  app.footer("Example: gpu_bench --only matmul softmax --all-variants");
  app.add_option("--device", options.device, "The device that vcc runs on")->capture_default_str();
  app.add_option("--only", options.only, "Kernels to run (default: all)")->check(CLI::IsMember(kernel_names()));
  app.add_flag("--fast-math", options.fast_math, "Compare vcc's --fast-math with nvcc's --use_fast_math");
  auto* all_variants = app.add_flag("--all-variants", options.all_variants, "Also print the time of every contender");
  app.add_flag("--check", options.check, "Only check results, at small odd sizes")->excludes(all_variants);
  try {
    app.parse(argc, argv);
    return Benchmark(options).run() ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "gpu_bench: error: " << error.what() << '\n';
    return 1;
  }
}
