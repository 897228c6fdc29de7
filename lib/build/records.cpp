#include "build/records.hpp"
#include "compiler/image.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace cereal {

// As a template, since a string would otherwise convert to a path, and have two ways to be written.
template <class Archive, std::same_as<std::filesystem::path> Path>
void serialize(Archive& archive, Path& path) {
  std::string text = path;
  archive(text);
  if (Archive::is_loading::value) path = std::move(text);
}

// A structured binding must name every member, so one that is added later cannot be forgotten here.
#define VCC_RECORD(Type, ...)                           \
  template <class Archive>                              \
  void serialize(Archive& archive, vcc::Type& record) { \
    auto& [__VA_ARGS__] = record;                       \
    archive(__VA_ARGS__);                               \
  }

VCC_RECORD(Location, file, line, column)
VCC_RECORD(Note, location, message)
VCC_RECORD(Diagnostic, location, message, notes, severity, lacks_definition)
VCC_RECORD(edf::KernelName, scopes, function, id)
VCC_RECORD(edf::Identity, name, ids, type, unit)
VCC_RECORD(edf::Source, path, relative, hash)
VCC_RECORD(edf::Guard, slot, value)
VCC_RECORD(edf::LoopNote, location, schedule, rank, reason, remarks, sentence)
VCC_RECORD(edf::Variant, name, symbol, guards, disjoint, loops, short_slots)
VCC_RECORD(edf::Image, target, level, code, variants)
VCC_RECORD(compiler::Exploration, image, plans)
VCC_RECORD(edf::WorkTerm, factor, slots)
VCC_RECORD(edf::Field, offset, element, is_tag)
VCC_RECORD(edf::Record, name, fields, layout)
VCC_RECORD(edf::Entry, identity, location, signature, parameter_names, records, sources, fast_math, checked, work,
           controlling, depends_on_order, formats, bitcode, images)
VCC_RECORD(frontend::Command, file, plain_c, has_default_standard, line_tables, flags, problem, include_folders,
           forced_includes)
VCC_RECORD(frontend::ParseOptions, vcc_include, architecture, check, fast_math, roots)
VCC_RECORD(frontend::Kernel, identity, path, location, parameter_names, signature, records, entry_symbol,
           function_symbol, defined_here, problems)
VCC_RECORD(frontend::Symbol, name, defined, visible, weak, location, fingerprint, words, uses)
VCC_RECORD(frontend::Unit, file, line_tables, errors, kernels, bitcode, symbols, sources, inputs)
VCC_RECORD(build::SourceTree, named, roots, sources, headers, include_folders, build_folders)
VCC_RECORD(build::Selection, tree, flags, folder, databases, database_is_named, whole_database, objects, peer_objects,
           only, others)
VCC_RECORD(build::Host, architecture, targets, levels)
VCC_RECORD(build::Options, output, embed, vcc_include, hosts, fast_math, check)
VCC_RECORD(build::KernelOutcome, name, targets, artifact, refusal, compiled)
VCC_RECORD(build::Report, kernels, files, parsed, database, source_errors, diagnostics, warnings, files_read, failed)
VCC_RECORD(build::Snapshot, files, names, listings)
VCC_RECORD(build::Portable, entry, warnings, problems)
VCC_RECORD(build::Manifest, request, inputs, report)

}  // namespace cereal

namespace vcc::build {

template <class Record>
std::string to_bytes(const Record& record) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(record);
  return std::move(stream).str();
}

template <class Record>
Record from_bytes(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  Record record;
  cereal::BinaryInputArchive{stream}(record);
  return record;
}

template std::string to_bytes(const Selection&);
template std::string to_bytes(const Options&);
template std::string to_bytes(const frontend::Command&);
template std::string to_bytes(const frontend::ParseOptions&);
template std::string to_bytes(const frontend::Unit&);
template std::string to_bytes(const Portable&);
template std::string to_bytes(const edf::Image&);
template std::string to_bytes(const compiler::Exploration&);
template std::string to_bytes(const Manifest&);
template frontend::Unit from_bytes(std::string_view);
template Portable from_bytes(std::string_view);
template edf::Image from_bytes(std::string_view);
template compiler::Exploration from_bytes(std::string_view);
template Manifest from_bytes(std::string_view);

}  // namespace vcc::build
