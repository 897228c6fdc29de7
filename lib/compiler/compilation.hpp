// A module on its way through the pipeline, with what its passes read and what they leave for one another.
#pragma once

#include <functional>
#include <set>

#include "compiler/codegen/target.hpp"
#include "compiler/ir/diagnostic.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/localize_constants.hpp"
#include "compiler/schedule/report.hpp"
#include "compiler/transform/parallelise.hpp"
#include "edf/gpu_image.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

struct Pass;

// Sees the module after each pass.
using Observer = std::function<void(const Pass& pass, const llvm::Module& module)>;

// Gives a top-level region's schedule, in place of planning's choice. `number` counts those regions from 0.
using Chooser = std::function<Schedule(std::size_t number, const Region& region, const Planning& planning)>;

struct Compilation {
  llvm::Module* module;
  Optimizer* optimizer;  // one that knows no machine
  Observer observer = {};
  const edf::Signature* signature = nullptr;

  // Until the portable IR.
  std::vector<ConstantGlobal> constants = {};
  SourceMap* sources = nullptr;
  bool checked = false;
  bool line_tables = false;
  std::vector<Diagnostic> warnings = {};
  std::vector<std::string> formats = {};  // of printf

  // What one variant may assume.
  std::vector<edf::Guard> guards = {};
  bool disjoint = false;
  bool may_assume_short = true;
  bool fast_math = false;

  // How it is to be built.
  Target* target = nullptr;
  std::string symbol = "kernel";
  Sizing sizing = Sizing::Usual;
  Caches caches = {};
  Chooser chooser = {};
  edf::GpuImage* gpu_image = nullptr;  // which all of a GPU's variants add to

  // What became of it.
  std::set<std::size_t> short_slots = {};    // that it did assume to be short
  std::vector<std::size_t> late_slots = {};  // that a GPU's control code need not wait for
  std::vector<Schedule> schedules = {};      // of the top-level regions
  PlainLoopFates fates = {};
  std::vector<LoopReport> reports = {};
  std::vector<llvm::Function*> tasks = {};

  llvm::Function& entry() const;
  const Machine& machine() const { return target->machine(); }
  Planning planning() const { return {machine(), *optimizer, sizing, caches}; }
  void report(const std::vector<std::string>& locations, Form form);

  // Each of these is a pass: a loop over the regions or the source's loops, around the folder that does the work.
  void plan();
  void emit_for_cpu();
  void emit_for_gpu();
  void lower_callbacks();
  void widen_appends();
  void strip_mine_control_loops();
  void reach_device_memory();
  void report_ordered_loops();
  void report_fates();
};

}  // namespace vcc::compiler
