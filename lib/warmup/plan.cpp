#include "warmup/plan.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <set>

#include "build/output_folder.hpp"
#include "support/text.hpp"
#include "tuning/choice.hpp"
#include "tuning/workload.hpp"

namespace vcc::warmup {
namespace {

constexpr std::size_t most_faults_shown = 20;

std::string without_spaces(std::string name) {
  std::erase(name, ' ');
  return name.starts_with("::") ? name.substr(2) : name;
}

// As a program knows a kernel that has no artifact: with no template arguments, and "anon" for an anonymous namespace.
std::string plain_name(const std::string& name) {
  std::string plain;
  int depth = 0;
  for (const char letter : without_spaces(name)) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) plain += letter;
    depth -= letter == '>' ? 1 : 0;
  }
  constexpr std::string_view anonymous = "(anonymousnamespace)";
  for (auto at = plain.find(anonymous); at != std::string::npos; at = plain.find(anonymous))
    plain.replace(at, anonymous.size(), "anon");
  return plain;
}

bool is_named(const std::string& kernel, const std::string& word) {
  return without_spaces(kernel) == without_spaces(word) || plain_name(kernel) == without_spaces(word);
}

class Planner {
 public:
  explicit Planner(const Sources& sources) {
    for (const fs::path& path : build::find_artifacts(sources.artifacts)) load(path, sources);
    check_axes(sources.axes);
    // A workload comes first, since it has the real scalars.
    for (const fs::path& file : sources.workloads) add_workload(file);
    for (const Kernel& kernel : plan.kernels) add_sizes(kernel, sources.axes);
  }

  Plan plan;

 private:
  void load(const fs::path& path, const Sources& sources) {
    for (const edf::Refusal& refusal : edf::read_refusals(path))
      plan.omissions.push_back({refusal.identity.name, "the last build refused it: " + refusal.reason});
    const auto bytes = read_file(path);
    if (!bytes) return;
    try {
      std::vector<edf::Entry> entries = edf::decode(*bytes).entries;
      edf::keep_entries_for(entries, sources.target, sources.levels);
      for (edf::Entry& entry : entries) {
        if (const auto changed = edf::changed_source(entry, fs::absolute(path).parent_path())) {
          plan.omissions.push_back({entry.identity.name,
                                    cat("it is stale: ", display_path(*changed), " has changed; run `vcc build`"),
                                    true});
        } else {
          edf::Signature signature = edf::signature_of(entry);
          plan.kernels.push_back({std::move(entry), std::move(signature)});
        }
      }
    } catch (const Error& error) {
      plan.omissions.push_back({display_path(path), cat("the file ", error.what(), "; run `vcc build`"), true});
      has_unread_files_ = true;
    }
  }

  void check_axes(const std::map<std::string, std::vector<Index>>& axes) const {
    std::vector<std::string> free;
    edf::AxisSizes fixed;
    for (const Kernel& kernel : plan.kernels) {
      for (const edf::FreeAxis& axis : kernel.signature.free_axes) free.push_back(axis.name);
      fixed.insert(kernel.signature.fixed_axes.begin(), kernel.signature.fixed_axes.end());
    }
    // The axis may belong to a kernel that could not be read, which is reported as that.
    if (std::ranges::any_of(plan.omissions, &Omission::is_fault)) return;
    for (const auto& [name, sizes] : axes) {
      if (std::ranges::count(free, name) != 0) continue;
      if (!fixed.contains(name))
        throw Error(cat("--axis: no kernel has an axis '", name, '\'', nearest_hint(name, free)));
      if (sizes != std::vector{fixed[name]})
        throw Error(cat("--axis: the kernels fix axis '", name, "' at ", fixed[name], ", so it takes no other size"));
    }
  }

  void add(const Kernel& kernel, const tuning::Request& request) {
    std::vector<edf::Slot> arguments = tuning::arguments_for(request, kernel.signature, kernel.entry.parameter_names);
    std::string shape = tuning::describe_shape(kernel.signature, arguments);
    if (shapes_[&kernel].insert(shape).second)
      plan.launches.push_back({&kernel, std::move(arguments), std::move(shape)});
  }

  // A name may stand for several overloads or instantiations, and the request for all of them that it fits.
  void add_request(const tuning::Request& request) {
    std::vector<std::string> names;
    std::string complaint;
    bool added = false;
    for (const Kernel& kernel : plan.kernels) {
      const std::string& name = names.emplace_back(kernel.entry.identity.name);
      if (!is_named(name, request.kernel)) continue;
      try {
        add(kernel, request);
        added = true;
      } catch (const Error& error) {
        if (complaint.empty()) complaint = cat(name, ' ', error.what());
      }
    }
    const auto is_omitted = [&](const Omission& omission) { return is_named(omission.kernel, request.kernel); };
    if (added || std::ranges::any_of(plan.omissions, is_omitted)) return;
    if (!complaint.empty()) throw Error(complaint);
    if (!has_unread_files_)
      throw Error(cat("unknown kernel '", request.kernel, '\'', nearest_hint(request.kernel, names)));
  }

  void add_workload(const fs::path& file) {
    const auto text = read_file(file);
    if (!text) throw Error(cat("there is no workload file ", file.string()));
    auto [requests, faults] = tuning::parse_workload(*text);
    if (requests.empty() && faults.empty()) warn(cat(file.string(), " holds no launch"));
    for (const tuning::Request& request : requests) {
      try {
        add_request(request);
      } catch (const Error& error) {
        faults.push_back({request.line, error.what()});
      }
      require_room(0);
    }
    if (faults.empty()) return;
    std::ranges::sort(faults, {}, &tuning::WorkloadFault::line);
    std::string report = cat(file.string(), " has ", counted(faults.size(), "fault"), ", so nothing was warmed");
    faults.resize(std::min(faults.size(), most_faults_shown));
    for (const auto& [line, message] : faults) report += cat('\n', file.string(), ':', line, ": ", message);
    throw Error(report);
  }

  // Every combination of the sizes that its axes were given.
  void add_sizes(const Kernel& kernel, const std::map<std::string, std::vector<Index>>& axes) {
    const std::string& name = kernel.entry.identity.name;
    std::vector<std::string> unsized;
    for (const edf::FreeAxis& axis : kernel.signature.free_axes)
      if (!axes.contains(axis.name)) unsized.push_back("--axis " + shell_quoted(axis.name + "=SIZES"));
    if (!unsized.empty()) {
      if (!shapes_.contains(&kernel) && !kernel.entry.checked)
        plan.omissions.push_back(
            {name, cat("it has no sizes; give ", join(unsized, " "), ", or a --workload that launches it")});
      return;
    }
    std::vector<edf::AxisSizes> combinations(1);
    for (const edf::FreeAxis& axis : kernel.signature.free_axes) {
      require_room(combinations.size() * axes.at(axis.name).size());
      for (edf::AxisSizes& sizes : std::exchange(combinations, {})) {
        for (const Index size : axes.at(axis.name)) {
          sizes[axis.name] = size;
          combinations.push_back(sizes);
        }
      }
    }
    for (const edf::AxisSizes& sizes : combinations) {
      try {
        add(kernel, {0, name, sizes});
      } catch (const Error& error) {
        plan.omissions.push_back({name, cat("it ", error.what())});
      }
    }
  }

  void require_room(std::size_t more) const {
    if (plan.launches.size() + more > most_launches)
      throw Error(cat("that is more than the ", most_launches,
                      " launches that one warm-up takes; give fewer sizes, since one size stands for all up to the "
                      "next power of two"));
  }

  std::map<const Kernel*, std::set<std::string>> shapes_;
  bool has_unread_files_ = false;
};

}  // namespace

Plan make_plan(const Sources& sources) {
  Planner planner(sources);
  Plan plan = std::move(planner.plan);
  std::erase_if(plan.launches, [](const Launch& launch) { return launch.kernel->entry.checked; });
  for (const Kernel& kernel : plan.kernels)
    if (kernel.entry.checked)
      plan.omissions.push_back({kernel.entry.identity.name, "it was built with --check, and has nothing to tune"});
  return plan;
}

}  // namespace vcc::warmup
