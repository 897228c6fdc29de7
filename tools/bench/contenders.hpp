// The ways to compute one problem: each build and form of each peer, and each variant of vcc's two builds.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "problem.hpp"

namespace bench {

// A `Spelling` is vcc's default variant, under --fast-math, of another way to write the kernel.
enum class Column { Serial, OpenMp, Ispc, OpenBlas, Halide, OnnxRuntime, Vcc, VccFastMath, Spelling };

inline bool is_peer(Column column) { return column < Column::Vcc; }

// The peers that are shared modules.
inline constexpr std::array peer_columns{Column::Serial, Column::OpenMp, Column::Ispc, Column::OpenBlas};

// "openmp", for programs, and "OpenMP", for people.
std::string key_of(Column column);
std::string title_of(Column column);

struct Contender {
  Column column;
  std::string name;
  bool is_default = false;  // the variant that vcc picks when it is not told
  std::shared_ptr<vcc::Context> context;
  Run run;
};

std::string kernel_folder(Column build);

// So that the default variant is the compiler's choice.
void use_no_cache();

// Sets every threading runtime to `threads`, and so must come before any of them starts.
void prepare_environment(unsigned threads);

// The modules that were built and that this processor can run. They stay loaded, since their threads do not end.
class Peers {
 public:
  explicit Peers(bool serial_only);

  // The serial one comes first.
  std::vector<Contender> contenders(const Problem& problem) const { return offering(problem.row().kernel(), problem); }
  std::vector<Contender> offering(const std::string& name, const Problem& problem) const;

  // What each peer that is present says of itself.
  std::map<Column, std::string> versions() const;

 private:
  struct Module {
    Column column;
    std::string build;
    const Peer* peer;
  };

  std::vector<Module> modules_;
};

// The general variant serves any strides and overlap, and may be very slow.
enum class Variants { Default, Tuned, All };

std::vector<Contender> vcc_contenders(const Problem& problem, Group group, Column build, Variants wanted);

// The default variant of `call`, which may be another kernel on the same arguments, in a context of its own.
Contender on_device(const char* device, const Problem& problem, const Call& call, Column column, std::string name);

Contender original_body(const Problem& problem);

// The best CPU level that vcc uses here.
std::string cpu_level();

}  // namespace bench
