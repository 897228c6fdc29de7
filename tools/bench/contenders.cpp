#include "contenders.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <sstream>

#include "runtime/device/device.hpp"
#include "support/text.hpp"
#include "variants.hpp"

namespace bench {
namespace {

using vcc::cat;

Contender in_new_context(const char* device, const Problem& problem, const Call& call, Column column, std::string name,
                         const std::string& variant) {
  setenv("VCC_KERNEL_DIR", kernel_folder(column).c_str(), 1);
  setenv("VCC_VARIANT", variant.c_str(), 1);
  const auto context = std::make_shared<vcc::Context>(device);
  return {column, std::move(name), variant.empty(), context, call.bind(*context, problem.sizes(), problem.arguments())};
}

}  // namespace

std::string key_of(Column column) {
  constexpr std::array keys{"serial",      "openmp", "ispc",          "openblas", "halide",
                            "onnxruntime", "vcc",    "vcc_fast_math", "spelling"};
  return keys[static_cast<std::size_t>(column)];
}

std::string title_of(Column column) {
  constexpr std::array titles{"serial",          "OpenMP",          "ISPC", "OpenBLAS", "Halide", "onnxruntime", "vcc",
                              "vcc --fast-math", "another spelling"};
  return titles[static_cast<std::size_t>(column)];
}

std::string kernel_folder(Column build) { return cat(BENCH_FOLDER "/", build == Column::Vcc ? "ieee" : "fast-math"); }

void use_no_cache() { setenv("VCC_CACHE_DIR", BENCH_FOLDER "/never-written", 1); }

void prepare_environment(unsigned threads) {
  for (const char* name : {"VCC_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"})
    setenv(name, cat(threads).c_str(), 1);
  setenv("VCC_FALLBACK", "error", 1);
  setenv("VCC_TUNE", "cached", 1);
  use_no_cache();
  // Idle threads spin for a few milliseconds: far longer than the gap between two samples, and short to wait out.
  setenv("KMP_BLOCKTIME", "4", 1);
  setenv("OPENBLAS_THREAD_TIMEOUT", "23", 1);
  for (const char* name : {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"})
    unsetenv(name);
}

Peers::Peers(bool serial_only) {
  std::istringstream list(BENCH_PEERS);
  for (std::string key, build; std::getline(list >> std::ws, key, ':') >> build;) {
    const Column column = *std::ranges::find(peer_columns, key, key_of);
    if (serial_only && column != Column::Serial) continue;
    void* library = dlopen(cat(BENCH_FOLDER "/peers/", key, '-', build, ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library == nullptr ? nullptr : dlsym(library, "bench_peer");
    if (entry == nullptr) throw vcc::Error(cat("cannot load the peer ", key, ": ", dlerror()));
    if (const Peer* peer = reinterpret_cast<decltype(&bench_peer)>(entry)()) modules_.push_back({column, build, peer});
  }
}

std::vector<Contender> Peers::offering(const std::string& name, const Problem& problem) const {
  std::vector<Contender> found;
  for (const Module& module : modules_) {
    for (const PeerKernel& kernel : std::span(module.peer->kernels, module.peer->count)) {
      if (kernel.kernel != name) continue;
      found.push_back({module.column, cat(module.build, *kernel.form == '\0' ? "" : ", ", kernel.form), false, nullptr,
                       [&problem, run = kernel.run] { run(&problem.sizes(), problem.arguments()); }});
    }
  }
  return found;
}

std::map<Column, std::string> Peers::versions() const {
  std::map<Column, std::string> all;
  for (const Module& module : modules_) {
    std::string& text = all[module.column];
    if (text.find(module.peer->version) == std::string::npos)
      text += cat(text.empty() ? "" : "; ", module.peer->version);
  }
  return all;
}

std::vector<Contender> vcc_contenders(const Problem& problem, Group group, Column build, Variants wanted) {
  std::vector<std::string> names = variant_names(kernel_folder(build), problem.row(), group, "native");
  if (wanted == Variants::Default) names.resize(1);
  if (wanted == Variants::Tuned && names.size() > 1) names.pop_back();

  std::vector<Contender> found;
  for (const std::string& name : names) {
    // To ask for the first variant is the same as to ask for none.
    const std::string variant = found.empty() ? "" : name;
    found.push_back(in_new_context("native", problem, problem.row().call, build, name, variant));
  }
  return found;
}

Contender on_device(const char* device, const Problem& problem, const Call& call, Column column, std::string name) {
  return in_new_context(device, problem, call, column, std::move(name), "");
}

Contender original_body(const Problem& problem) {
  return on_device("cpu", problem, problem.row().call, Column::Vcc, "original body");
}

std::string cpu_level() { return vcc::detail::find_device("native").levels().at(0); }

}  // namespace bench
