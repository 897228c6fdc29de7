// The weights in a model.safetensors: a 64-bit length, a JSON header of that length, and the tensors' bytes.
#pragma once

#include <vcc/vcc.hpp>

#include <map>
#include <vector>

#include "files.hpp"

namespace gpt2 {

class Checkpoint {
 public:
  explicit Checkpoint(const Path& folder);

  // The tensor must have these sizes, which are in M's order. It may be stored as F32, F16 or BF16.
  template <class T, class M, class... Axes>
  vcc::HostTensor<T, M> read(const std::string& name, vcc::Extent<Axes>... sizes) {
    return reading(file_, [&] {
      const Entry& entry = find(name, {sizes.size...});
      auto tensor = vcc::HostTensor<T, M>::alloc(sizes...);
      const std::span cells(tensor.data(), static_cast<std::size_t>(tensor.size()));
      stream_.seekg(entry.begin);
      entry.type == "F32"   ? convert<float>(cells)
      : entry.type == "F16" ? convert<vcc::f16>(cells)
                            : convert<vcc::bf16>(cells);
      return tensor;
    });
  }

 private:
  struct Entry {
    std::string type;
    std::vector<vcc::Index> shape;
    vcc::Index begin, end;  // in the file
  };

  void read_header();
  const Entry& find(const std::string& name, const std::vector<vcc::Index>& shape) const;
  void read_bytes(std::span<std::byte> bytes);

  template <class Stored, class T>
  void convert(std::span<T> cells) {
    if constexpr (std::is_same_v<Stored, T>) return read_bytes(std::as_writable_bytes(cells));
    std::vector<Stored> chunk(1 << 14);
    for (; !cells.empty(); cells = cells.subspan(chunk.size())) {
      chunk.resize(std::min(chunk.size(), cells.size()));
      read_bytes(std::as_writable_bytes(std::span(chunk)));
      for (std::size_t i = 0; i < chunk.size(); ++i) cells[i] = static_cast<T>(chunk[i]);
    }
  }

  Path file_;
  std::ifstream stream_;
  std::map<std::string, Entry> entries_;
};

}  // namespace gpt2
