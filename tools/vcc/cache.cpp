// vcc cache
#include <vcc/error.hpp>

#include <iostream>

#include "commands.hpp"
#include "edf/json.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace vcc::cli {
namespace {

using edf::Json;

class Devices {
 public:
  bool have_use_for(const tuning::Choice& choice) const {
    return std::ranges::any_of(all_, [&](const detail::DeviceListing& device) {
      return device.absent.empty() && tuning::is_for(choice.key, device.info);
    });
  }

 private:
  std::vector<detail::DeviceListing> all_ = detail::list_devices();
};

std::string entries(std::size_t count) { return cat(count, count == 1 ? " entry" : " entries"); }

tuning::Cache::Contents read(const tuning::Cache& cache) {
  tuning::Cache::Contents contents = cache.read_all();
  for (const std::string& fault : contents.faults) warn(fault + "; it counts as a miss");
  return contents;
}

void list(const tuning::Cache& cache, bool as_json) {
  const tuning::Cache::Contents contents = read(cache);
  const Devices devices;
  Json all = Json::array();
  Table table{{"kernel", "shape", "winner", "gain", "threads", ""}};
  for (const tuning::Choice& choice : contents.choices) {
    const tuning::Key& key = choice.key;
    const bool usable = devices.have_use_for(choice);
    all.push_back({{"kernel", choice.kernel},
                   {"shape", key.shape},
                   {"exact", !key.features.empty()},
                   {"winner", choice.variant},
                   {"gain", choice.gain},
                   {"untimed", choice.untimed.empty() ? Json() : Json(choice.untimed)},
                   {"code_bytes", choice.specialised ? choice.specialised->code.size() : 0},
                   {"device", key.device},
                   {"threads", key.threads},
                   {"for_this_machine", usable},
                   {"file", key.file_name()}});
    const std::string remark = !usable                  ? "unused here: for " + key.device
                               : choice.untimed.empty() ? ""
                                                        : "not timed: " + choice.untimed;
    table.push_back({choice.kernel, key.shape, choice.variant, fixed(choice.gain, 2) + 'x', cat(key.threads), remark});
  }
  if (as_json) {
    std::cout << edf::dump({{"folder", cache.folder().string()},
                            {"bytes", contents.bytes},
                            {"limit", cache.limit()},
                            {"entries", all},
                            {"damaged", contents.faults}},
                           2)
              << '\n';
    return;
  }
  if (!all.empty()) std::cout << in_columns(table);
  std::cout << entries(all.size()) << " in " << display_path(cache.folder()) << ", " << byte_size(contents.bytes)
            << " of " << byte_size(cache.limit()) << '\n';
}

std::size_t export_to(const tuning::Cache& cache, const fs::path& file) {
  const std::vector<tuning::Choice> choices = read(cache).choices;
  if (choices.empty()) warn(cat("the cache ", cache.folder().string(), " is empty; `vcc warmup` fills it"));
  save_file(file, {tuning::encode_bundle(choices)});
  return choices.size();
}

// The file names no path: an entry's place follows from its key.
std::size_t import_from(const tuning::Cache& cache, const fs::path& file) {
  const auto bytes = read_file(file);
  if (!bytes) throw Error(cat("there is no file ", file.string()));
  std::vector<tuning::Choice> choices;
  try {
    choices = tuning::decode_bundle(*bytes);
  } catch (const Error& error) {
    throw Error(cat(file.string(), ' ', error.what(), "; nothing was imported"));
  }
  for (const tuning::Choice& choice : choices) cache.store(choice);

  const auto foreign = std::ranges::count_if(
      choices, [devices = Devices()](const auto& choice) { return !devices.have_use_for(choice); });
  if (foreign != 0) warn(cat(foreign, " of them are for another processor or thread count, and stay unused here"));
  const auto evicted = std::ranges::count_if(
      choices, [&](const auto& choice) { return !fs::exists(cache.folder() / choice.key.file_name()); });
  if (evicted != 0)
    warn(cat(evicted, " of them did not fit in the cache's ", byte_size(cache.limit()), "; raise VCC_CACHE_LIMIT"));
  return choices.size();
}

}  // namespace

int cache_command(const CacheArguments& arguments) {
  const tuning::Cache cache;
  const std::string& action = arguments.action;
  if (action == "list") {
    list(cache, arguments.json);
    return 0;
  }
  const std::size_t count = action == "export"   ? export_to(cache, arguments.file)
                            : action == "import" ? import_from(cache, arguments.file)
                                                 : cache.clear();
  if (arguments.json) {
    std::cout << edf::dump({{"folder", cache.folder().string()}, {"entries", count}}, 2) << '\n';
  } else {
    std::cout << action << "ed " << entries(count)
              << (action == "export" ? " to " + arguments.file : " in " + display_path(cache.folder())) << '\n';
  }
  return 0;
}

}  // namespace vcc::cli
