// What became of each loop of the source, on its way to the artifact.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"
#include "compiler/transform/parallelise.hpp"
#include "edf/artifact.hpp"

namespace vcc::compiler {

struct LoopReport {
  std::string location;
  Schedule schedule;
  unsigned rank = 1;
  std::string reason = {};
  std::vector<std::string> remarks = {};
  std::vector<LoopReport> inner = {};
};

// For a region that has not been emitted yet, and for the loops inside it.
LoopReport report_on(const Region& region, const Candidate& chosen);

// One for each plain loop of `function`.
std::vector<LoopReport> report_on_plain_loops(llvm::Function& function, Form form,
                                              const std::map<std::string, std::int64_t>& strips = {});

void change_plain_loops(std::vector<LoopReport>& reports, llvm::StringRef location,
                        llvm::function_ref<void(Schedule&)> change);

// In the order of the source, each followed by those inside it.
std::vector<edf::LoopNote> to_notes(const std::vector<LoopReport>& reports);

// Says of each plain loop that it was made parallel, or why not.
void add_fates(std::vector<LoopReport>& reports, const PlainLoopFates& fates);

}  // namespace vcc::compiler
