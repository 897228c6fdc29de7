// HostTensor::load_npy and save_npy.
#include <fcntl.h>
#include <sys/stat.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "edf/metadata.hpp"
#include "edf/signature.hpp"
#include "layout/npy_header.hpp"
#include "runtime/copy/window.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

Error unreadable() { return Error("cannot be read: " + std::generic_category().message(errno)); }

// Returns how much there was.
std::size_t read_at(const Descriptor& file, std::size_t offset, void* to, std::size_t bytes) {
  std::size_t done = 0;
  while (done < bytes) {
    const ssize_t got =
        pread(file.get(), static_cast<char*>(to) + done, bytes - done, static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw unreadable();
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  return done;
}

// From an element of docs/edf.md, whose fields have names.
layout::NpyType type_from(const edf::Json& element) {
  if (element.is_string()) return {element, edf::size_of(edf::element_named(element.get<std::string>()))};
  const Index size = element.at("size");
  if (element.contains("enum")) return type_from(element.at("enum"));
  if (element.contains("complex") && element.at("complex").is_string()) return {cat('c', 8 * size), size};
  if (element.contains("array")) {
    layout::NpyType item = type_from(element.at("array"));
    item.count = size / item.size;
    return item;
  }
  layout::NpyType record{"", size};
  for (const edf::Json& field : element.value("fields", edf::Json::array())) {
    layout::NpyType& added = record.fields.emplace_back(type_from(field.at(1)));
    added.offset = field.at(0);
    added.name = field.at(2);
  }
  return record;
}

// NumPy would take a cell that is an array for a further axis, so that becomes a record's one field.
layout::NpyType cell_type(const char* element) {
  layout::NpyType type = type_from(element[0] == '{' ? edf::parse(element) : edf::Json(element));
  if (type.count == 1) return type;
  type.name = "values";
  return {"", type.size * type.count, false, {type}};
}

void convert_cell(const char* from, char* to, std::span<const layout::NpyMove> moves) {
  for (const layout::NpyMove& move : moves) {
    char* const first = to + move.to;
    std::memmove(first, from + move.from, static_cast<std::size_t>(move.size));
    if (move.reverses) std::reverse(first, first + move.size);
    // Any other byte than 0 and 1 is not a bool to C++.
    if (move.is_bool) *first = *first != 0 ? 1 : 0;
  }
}

void check_shape(const layout::NpyHeader& header, const Form& form, const Index* sizes) {
  const std::string has_shape = cat("has the shape ", layout::npy_shape_text(header.shape), ", but ");
  if (header.shape.size() != form.rank)
    throw Error(cat(has_shape, layout::text_of(form), " has ", form.rank, form.rank == 1 ? " axis" : " axes"));
  for (std::size_t axis = 0; axis < form.rank; ++axis)
    if (sizes[axis] != dynamic && sizes[axis] != header.shape[axis])
      throw Error(cat(has_shape, "axis ", form.names[axis], " is ", sizes[axis]));
}

Allocation read_cells(const std::string& path, const char* element, const Form& form, Index* sizes, Index* strides) {
  // Without O_NONBLOCK, opening a named pipe would hang.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw unreadable();
  if (!S_ISREG(status.st_mode)) throw Error("is not a regular file");
  std::string start(layout::longest_npy_header, '\0');
  start.resize(read_at(file, 0, start.data(), start.size()));
  const layout::NpyHeader header = layout::parse_npy_header(start);
  const layout::NpyType type = cell_type(element);
  const std::vector<layout::NpyMove> moves = layout::match_types(header.type, type);
  check_shape(header, form, sizes);

  Index cells = 1;
  Index most = std::max(type.size, header.type.size);
  for (std::size_t i = 0; i < form.rank; ++i) {
    const std::size_t axis = header.fortran_order ? i : form.rank - 1 - i;
    sizes[axis] = header.shape[axis];
    if (__builtin_mul_overflow(most, std::max<Index>(sizes[axis], 1), &most))
      throw Error(
          cat("has the shape ", layout::npy_shape_text(header.shape), ", whose size in bytes does not fit in 63 bits"));
    strides[axis] = std::exchange(cells, cells * sizes[axis]);
  }
  const auto bytes = static_cast<std::size_t>(cells * header.type.size);
  const auto require = [&](std::size_t present) {
    if (present < bytes)
      throw Error(cat("is too short: the shape ", layout::npy_shape_text(header.shape), " needs ", bytes,
                      " bytes of data, and it has ", present));
  };
  require(static_cast<std::size_t>(status.st_size) - header.data_offset);
  const bool is_in_place = type.size == header.type.size &&
                           std::ranges::all_of(moves, [](const layout::NpyMove& move) { return move.from == move.to; });
  Allocation memory = allocate_on_host(cells, type.size);
  const Allocation stored = is_in_place ? memory : allocate_on_host(cells, header.type.size);
  require(read_at(file, header.data_offset, stored.address, bytes));
  if (!is_in_place) std::memset(memory.address, 0, static_cast<std::size_t>(cells * type.size));
  if (!is_in_place ||
      std::ranges::any_of(moves, [](const layout::NpyMove& move) { return move.reverses || move.is_bool; }))
    for (Index cell = 0; cell < cells; ++cell)
      convert_cell(static_cast<char*>(stored.address) + cell * header.type.size,
                   static_cast<char*>(memory.address) + cell * type.size, moves);
  mark_all_defined(memory.buffer.get());
  return memory;
}

}  // namespace

Allocation read_npy(Text path, const char* element, const Form& form, Index* sizes, Index* strides) try {
  return read_cells(std::string(path.view()), element, form, sizes, strides);
} catch (const Error& error) {
  throw Error(cat(path.view(), ' ', error.what()));
}

void write_npy(Text path, const char* element, const Window& window) {
  const BufferRef present = share_buffer(window.buffer);
  const Allocation values = clean_cells(window, nullptr);
  const std::string header = layout::npy_header(cell_type(element), {window.sizes, window.sizes + window.form->rank});
  const auto bytes = static_cast<std::size_t>(shape_of(window).cells() * window.cell_size);
  save_file(path.view(), {header, {static_cast<const char*>(values.address), bytes}});
}

}  // namespace vcc::detail
