// vcc inspect. The report is built as JSON, and the text is a rendering of that, so the two cannot differ.
#include <vcc/error.hpp>

#include <iostream>

#include "build/output_folder.hpp"
#include "commands.hpp"
#include "compiler/image.hpp"
#include "compiler/ir/bitcode.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/schedule/describe.hpp"
#include "edf/metadata.hpp"
#include "edf/signature.hpp"
#include "support/text.hpp"

namespace vcc::cli {
namespace {

using edf::Json;

std::string text_of(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

// The IR after each pass that --after names. A stage's name stands for its last pass.
Json stages_of(const edf::Entry& entry, const edf::Image& image, const InspectArguments& arguments) {
  Json stages = Json::array();
  std::string_view last_stage;
  const auto observe = [&](const compiler::Pass& pass, const llvm::Module& module) {
    const std::string_view stage = compiler::name_of(pass.stage);
    const bool is_named = llvm::is_contained(arguments.after, pass.name) || llvm::is_contained(arguments.after, "all");
    if (!is_named && !llvm::is_contained(arguments.after, stage)) return;
    // A GPU's control code is finished first, and then its kernels.
    if (std::exchange(last_stage, is_named ? "" : stage) == stage && stages.back()["module"] == module.getName().str())
      stages.erase(stages.size() - 1);
    stages.push_back({{"pass", pass.name}, {"module", module.getName().str()}, {"ir", text_of(module)}});
  };
  const std::string variant = arguments.variant.empty() ? image.variants.front().name : arguments.variant;
  if (compiler::compile(entry, image.level, {variant, observe, {}}).variants.empty())
    throw Error(cat("has no passes of its own for the variant '", variant, "' at ", image.level));
  return stages;
}

std::string lowered_ir(const edf::Entry& entry, const edf::Image& image, const InspectArguments& arguments) {
  std::map<std::string, std::string> modules;
  const auto observe = [&](const compiler::Pass& pass, const llvm::Module& module) {
    if (pass.stage == compiler::Stage::Finish) modules[module.getName().str()] = text_of(module);
  };
  compiler::compile(entry, image.level, {arguments.variant, observe, {}});
  return join(llvm::make_second_range(modules), "");
}

Json describe(const edf::Image& image, const edf::Entry& entry, const InspectArguments& arguments) {
  std::vector<edf::Variant> variants;
  std::vector<std::string> names;
  for (const edf::Variant& variant : image.variants) {
    names.push_back(variant.name);
    if (!arguments.variant.empty() && variant.name != arguments.variant) continue;
    for (edf::LoopNote& loop : variants.emplace_back(variant).loops) loop.sentence = compiler::describe(loop);
  }
  if (variants.empty() && !arguments.level.empty())
    throw Error(cat("has no variant '", arguments.variant, "' at ", image.level, ", only: ", join(names, ", ")));

  Json json{
      {"target", image.target}, {"level", image.level}, {"code_bytes", image.code.size()}, {"variants", variants}};
  if (variants.empty()) return json;
  if (arguments.assembly) json["assembly"] = compiler::disassemble(image);
  if (arguments.lowered) json["lowered_ir"] = lowered_ir(entry, image, arguments);
  if (!arguments.after.empty()) json["stages"] = stages_of(entry, image, arguments);
  return json;
}

// The parameters whose data decides addresses or loop counts.
std::vector<std::string> controlling_parameters(const edf::Entry& entry) {
  std::vector<std::string> names;
  for (const edf::TensorUse& tensor : edf::parse_signature(entry.signature).parameters.tensors)
    if (!entry.checked && edf::controls(entry.controlling, tensor.first_slot))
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
  Json json{{"name", entry.identity.name},
            {"artifact", path.string()},
            {"signature", edf::signature_of(entry).declaration(entry.identity.name, entry.parameter_names)},
            {"location", entry.location},
            {"sources", entry.sources},
            {"changed_source", changed ? Json(changed->string()) : Json()},
            {"fast_math", entry.fast_math},
            {"checked", entry.checked},
            {"bounded_work", entry.work.has_value()},
            {"steered_by", controlling_parameters(entry)},
            {"images", images}};
  if (arguments.ir) json["ir"] = compiler::bitcode_as_text(entry.bitcode);
  return json;
}

std::string text_at(const Json& json, const char* key) { return json.value(key, ""); }

void print_image(const Json& image, bool with_schedules) {
  std::cout << "  " << text_at(image, "target") << ' ' << text_at(image, "level") << ", "
            << byte_size(image["code_bytes"]) << '\n';
  for (const edf::Variant& variant : image["variants"].get<std::vector<edf::Variant>>()) {
    std::vector<std::string> needs;
    if (!variant.guards.empty()) needs.emplace_back("contiguous rows");
    if (!variant.short_slots.empty()) needs.emplace_back("counts that fit an int");
    if (variant.disjoint) needs.emplace_back("no overlap");
    std::cout << "    variant " << variant.name
              << (needs.empty() ? ", for any arguments" : ", needs " + join(needs, " and ")) << '\n';
    for (const edf::LoopNote& loop : variant.loops) {
      std::cout << "      " << loop.location << ": " << loop.sentence << '\n';
      if (with_schedules && !loop.schedule.empty()) std::cout << "        " << loop.schedule << '\n';
    }
  }
  for (const Json& stage : image.value("stages", Json::array()))
    std::cout << "; After " << text_at(stage, "pass") << '\n' << text_at(stage, "ir");
  std::cout << text_at(image, "lowered_ir") << text_at(image, "assembly");
}

void print_kernel(const Json& kernel, bool with_schedules) {
  std::cout << text_at(kernel, "signature") << "\n  in " << display_path(text_at(kernel, "artifact")) << ", from "
            << display_path(text_at(kernel, "location")) << (kernel["fast_math"] ? ", with --fast-math" : "")
            << (kernel["checked"] ? ", with --check" : "") << '\n';
  if (!kernel["changed_source"].is_null())
    std::cout << "  stale: " << display_path(text_at(kernel, "changed_source")) << " has changed\n";
  if (const std::vector<std::string> controlling = kernel["steered_by"]; !controlling.empty())
    std::cout << "  indexes or loops by the data of " << join(controlling, ", ") << '\n';
  for (const Json& image : kernel["images"]) print_image(image, with_schedules);
  std::cout << text_at(kernel, "ir") << '\n';
}

void check_variant_name(const edf::Entry& entry, const std::string& name) {
  std::vector<std::string> known;
  for (const edf::Image& image : entry.images)
    for (const edf::Variant& variant : image.variants)
      if (!llvm::is_contained(known, variant.name)) known.push_back(variant.name);
  if (!name.empty() && !llvm::is_contained(known, name))
    throw Error(cat("has no variant '", name, "', only: ", join(known, ", ")));
}

}  // namespace

void check_pass_name(const std::string& name) {
  std::vector<std::string> known{"all"};
  for (const compiler::Pass& pass : compiler::pipeline()) {
    if (pass.stage >= compiler::Stage::Specialise) {
      known.insert(known.end(), {std::string(pass.name), std::string(compiler::name_of(pass.stage))});
    } else if (name == pass.name || name == compiler::name_of(pass.stage)) {
      throw Error(cat('\'', name, "' runs before the portable IR, which is the first stage that an artifact holds"));
    }
  }
  if (!llvm::is_contained(known, name))
    throw Error(cat("no pass or stage after the portable IR is named '", name, '\'', nearest_hint(name, known)));
}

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
      for (const edf::Entry& entry : entries) check_variant_name(entry, arguments.variant);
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
  for (const Json& kernel : kernels) print_kernel(kernel, arguments.schedules);
  for (const Json& kernel : refused)
    std::cout << text_at(kernel, "name") << " was not built: " << text_at(kernel, "reason") << '\n';
  return status;
}

}  // namespace vcc::cli
