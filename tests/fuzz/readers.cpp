#include "fuzz/readers.hpp"

#include <sys/mman.h>
#include <vcc/vcc.hpp>

#include <cstring>
#include <stdexcept>

#include "drivers/native/debug_symbols.hpp"
#include "drivers/native/loaded_image.hpp"
#include "edf/container.hpp"
#include "edf/gpu_image.hpp"
#include "support/descriptor.hpp"
#include "support/text.hpp"
#include "tuning/choice.hpp"

namespace vcc::test {
namespace {

template <class Work>
bool accepts(Work work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

// With its sizes and checksums mended, since no mutation would otherwise get past them.
std::string resealed(std::string_view bytes) {
  constexpr std::size_t header_size = 48;
  constexpr std::size_t payload_size_place = 24;
  if (bytes.size() < header_size) return std::string(bytes);
  std::uint64_t payload_size = 0;
  std::memcpy(&payload_size, bytes.data() + payload_size_place, sizeof payload_size);
  const std::string_view body = bytes.substr(header_size);
  const std::size_t metadata_size = body.size() - std::min<std::size_t>(payload_size, body.size());
  return edf::pack({bytes.substr(1, 3), 1, ""}, {body.substr(0, metadata_size), body.substr(metadata_size)});
}

// All that a launch does with an image, short of running it.
void load(const edf::Image& image) {
  accepts([&] {
    // Its envelope has checksums of its own.
    const bool is_for_gpu = image.target == "cuda" || image.target == "opencl";
    const std::string code = is_for_gpu ? edf::decode_gpu_image(resealed(image.code)).control : image.code;
    const drivers::HostElfFile file(code);
    const native::LoadedImage loaded(file);
    const native::DebugSymbols symbols(file, loaded.base());
    for (const edf::Variant& variant : image.variants) loaded.find(file, variant.symbol);
  });
}

// As `vcc warmup` and `vcc inspect` use it, with no program to compare it with.
void use(const edf::Entry& entry) {
  const edf::Signature signature = edf::parse_signature(entry.signature);
  signature.declaration(entry.identity.name, entry.parameter_names);
  entry.identity.matches(entry.identity.ids.front(), entry.identity.type);
  edf::AxisSizes sizes = signature.fixed_axes;
  for (const edf::FreeAxis& axis : signature.free_axes) sizes[axis.name] = 64;
  std::vector<edf::Slot> slots(signature.parameters.slots);
  accepts([&] {
    for (const edf::TensorUse& tensor : signature.parameters.tensors) {
      tensor.store_dense(sizes, slots);
      tensor.bytes(slots);
    }
    tuning::describe_shape(signature, slots);
  });
  for (const edf::Image& image : entry.images) load(image);
}

void use(const tuning::Choice& choice) {
  if (choice.specialised) load(*choice.specialised);
  // An import writes each entry again, and it must then be found under the same name.
  std::string name;
  if (!accepts([&] { name = tuning::decode(tuning::encode(choice)).key.file_name(); }) ||
      name != choice.key.file_name())
    throw std::logic_error("an entry did not survive being written again");
}

template <class T, class M>
bool loads_as(const std::string& path) {
  return accepts([&] { HostTensor<T, M>::load_npy(path).to_vector(); });
}

}  // namespace

bool read_edf(std::string_view bytes) {
  accepts([&] { edf::decode(bytes); });
  return accepts([&] {
    for (const edf::Entry& entry : edf::decode(resealed(bytes)).entries) use(entry);
  });
}

bool read_cache(std::string_view bytes) {
  accepts([&] { tuning::decode(bytes); });
  const std::string sealed = resealed(bytes);
  return accepts([&] { use(tuning::decode(sealed)); }) || accepts([&] {
           for (const tuning::Choice& choice : tuning::decode_bundle(sealed)) use(choice);
         });
}

bool read_npy(std::string_view bytes) {
  static constexpr Axis<"Row"> row;
  static constexpr Axis<"Col"> column;
  static constexpr Axis<"Three", 3> three;
  const Descriptor file(memfd_create("npy", MFD_CLOEXEC));
  if (!file.write_all(bytes)) throw std::runtime_error("cannot write the input");
  const std::string path = cat("/proc/self/fd/", file.get());
  return loads_as<float, m<row, column>>(path) || loads_as<bool, m<row>>(path) || loads_as<double, m<>>(path) ||
         loads_as<std::int16_t, m<row, pad(three, 4), column>>(path);
}

}  // namespace vcc::test
