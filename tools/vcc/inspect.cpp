// vcc inspect. The report is built as JSON, and the text is a rendering of that, so the two cannot differ.
#include <vcc/error.hpp>

#include <iostream>

#include "build/output_folder.hpp"
#include "commands.hpp"
#include "edf/metadata.hpp"
#include "edf/signature.hpp"
#include "passes/bitcode.hpp"
#include "support/text.hpp"
#include "targets/targets.hpp"

namespace vcc::cli {
namespace {

using edf::Json;

Json describe(const edf::Image& image, const edf::Entry& entry, const InspectArguments& arguments) {
  Json json{{"target", image.target},
            {"level", image.level},
            {"code_bytes", image.code.size()},
            {"variants", image.variants}};
  if (arguments.assembly) json["assembly"] = targets::disassemble(image);
  if (arguments.lowered) {
    std::string text;
    targets::compile(entry, image.level, &text);
    json["lowered_ir"] = text;
  }
  return json;
}

// The parameters whose data decides addresses or loop counts.
std::vector<std::string> steering_parameters(const edf::Entry& entry) {
  std::vector<std::string> names;
  for (const edf::TensorUse& tensor : edf::parse_signature(entry.signature).parameters.tensors)
    if (!entry.checked && edf::steers(entry.steering, tensor.first_slot))
      names.push_back(edf::parameter_key(entry.parameter_names, tensor.parameter));
  return names;
}

Json describe(const edf::Entry& entry, const fs::path& path, const InspectArguments& arguments) {
  Json images = Json::array();
  std::vector<std::string> levels;
  for (const edf::Image& image : entry.images) {
    levels.push_back(image.level);
    if (arguments.level.empty() || image.level == arguments.level) images.push_back(describe(image, entry, arguments));
  }
  if (images.empty() && !arguments.level.empty())
    throw Error(cat("has no code for '", arguments.level, "', only for: ", join(levels, ", ")));

  const auto changed = edf::changed_source(entry, fs::absolute(path).parent_path());
  Json json{
      {"name", entry.identity.name},
      {"artifact", path.string()},
      {"signature", edf::parse_signature(entry.signature).declaration(entry.identity.name, entry.parameter_names)},
      {"location", entry.location},
      {"sources", entry.sources},
      {"changed_source", changed ? Json(changed->string()) : Json()},
      {"fast_math", entry.fast_math},
      {"checked", entry.checked},
      {"bounded_work", entry.work.has_value()},
      {"steered_by", steering_parameters(entry)},
      {"images", images}};
  if (arguments.ir) json["ir"] = passes::bitcode_as_text(entry.bitcode);
  return json;
}

std::string text_at(const Json& json, const char* key) { return json.value(key, ""); }

void print_image(const Json& image) {
  std::cout << "  " << text_at(image, "target") << ' ' << text_at(image, "level") << ", "
            << byte_size(image["code_bytes"]) << '\n';
  for (const edf::Variant& variant : image["variants"].get<std::vector<edf::Variant>>()) {
    std::vector<std::string> needs;
    if (!variant.pins.empty()) needs.emplace_back("contiguous rows");
    if (variant.disjoint) needs.emplace_back("no overlap");
    std::cout << "    variant " << variant.name
              << (needs.empty() ? ", for any arguments" : ", needs " + join(needs, " and ")) << '\n';
    for (const edf::LoopNote& loop : variant.loops)
      std::cout << "      " << loop.location << ": " << loop.mapping << '\n';
  }
  std::cout << text_at(image, "lowered_ir") << text_at(image, "assembly");
}

void print_kernel(const Json& kernel) {
  std::cout << text_at(kernel, "signature") << "\n  in " << display_path(text_at(kernel, "artifact")) << ", from "
            << display_path(text_at(kernel, "location")) << (kernel["fast_math"] ? ", with --fast-math" : "")
            << (kernel["checked"] ? ", with --check" : "") << '\n';
  if (!kernel["changed_source"].is_null())
    std::cout << "  stale: " << display_path(text_at(kernel, "changed_source")) << " has changed\n";
  if (const std::vector<std::string> steering = kernel["steered_by"]; !steering.empty())
    std::cout << "  indexes or loops by the data of " << join(steering, ", ") << '\n';
  for (const Json& image : kernel["images"]) print_image(image);
  std::cout << text_at(kernel, "ir") << '\n';
}

}  // namespace

int inspect_command(const InspectArguments& arguments) {
  Json kernels = Json::array();
  Json refused = Json::array();
  int status = 0;
  for (const fs::path& path : build::find_artifacts(arguments.path)) {
    for (const edf::Refusal& refusal : edf::read_refusals(path))
      refused.push_back({{"name", refusal.identity.name}, {"reason", refusal.reason}});
    const auto bytes = read_file(path);
    if (!bytes) continue;
    try {
      std::vector<edf::Entry> entries = edf::decode(*bytes).entries;
      edf::keep_entries_for(entries, "native", {arguments.level});
      for (const edf::Entry& entry : entries) kernels.push_back(describe(entry, path, arguments));
    } catch (const std::exception& error) {
      std::cerr << "vcc: error: " << path.string() << ' ' << error.what() << '\n';
      status = 1;
    }
  }
  if (arguments.json) {
    std::cout << edf::dump({{"kernels", kernels}, {"refused", refused}}, 2) << '\n';
    return status;
  }
  for (const Json& kernel : kernels) print_kernel(kernel);
  for (const Json& kernel : refused)
    std::cout << text_at(kernel, "name") << " was not built: " << text_at(kernel, "reason") << '\n';
  return status;
}

}  // namespace vcc::cli
