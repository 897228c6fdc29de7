// The type of a .npy file's cells, or of a tensor's, as a tree of fields.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vcc::layout {

struct NpyType {
  // As a signature spells a number, or "c64" or "c128". Empty for a record, whose bytes are opaque if it has no fields.
  // For a type that vcc lacks, the file's own text in quotation marks.
  std::string element = {};
  std::int64_t size = 0;
  bool big_endian = false;
  std::vector<NpyType> fields = {};

  // As a field.
  std::string name = {};
  std::int64_t offset = 0;
  std::int64_t count = 1;  // more in an array
};

// Bytes that go from a cell of the file into a cell of the tensor.
struct NpyMove {
  std::int64_t from;
  std::int64_t to;
  std::int64_t size;
  bool reverses = false;
  bool is_bool = false;
};

// Numbers pair up in order, whatever their names, nesting and padding. Where the tensor's type is opaque, the file's
// must be laid out as C does. Throws vcc::Error, whose text completes "the file ...".
std::vector<NpyMove> match_types(const NpyType& file, const NpyType& tensor);

}  // namespace vcc::layout
