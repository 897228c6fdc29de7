// HostTensor::load_npy and save_npy.
#include <fcntl.h>
#include <sys/stat.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <system_error>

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

void check_header(const layout::NpyHeader& header, std::string_view element, const Form& form, const Index* sizes) {
  if (header.element != element)
    throw Error(cat("holds ", edf::type_spelling(header.element), ", not ", edf::type_spelling(element)));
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
  check_header(header, element, form, sizes);

  const Index cell_size = edf::size_of(edf::element_named(element));
  Index cells = 1;
  Index most = cell_size;
  for (std::size_t i = 0; i < form.rank; ++i) {
    const std::size_t axis = header.fortran_order ? i : form.rank - 1 - i;
    sizes[axis] = header.shape[axis];
    if (__builtin_mul_overflow(most, std::max<Index>(sizes[axis], 1), &most))
      throw Error(
          cat("has the shape ", layout::npy_shape_text(header.shape), ", whose size in bytes does not fit in 63 bits"));
    strides[axis] = std::exchange(cells, cells * sizes[axis]);
  }
  const auto bytes = static_cast<std::size_t>(cells * cell_size);
  const auto require = [&](std::size_t present) {
    if (present < bytes)
      throw Error(cat("is too short: the shape ", layout::npy_shape_text(header.shape), " needs ", bytes,
                      " bytes of data, and it has ", present));
  };
  require(static_cast<std::size_t>(status.st_size) - header.data_offset);
  Allocation memory = allocate_on_host(cells, cell_size);
  char* const first = static_cast<char*>(memory.address);
  require(read_at(file, header.data_offset, first, bytes));

  if (header.big_endian)
    for (char* cell = first; cell != first + bytes; cell += cell_size) std::reverse(cell, cell + cell_size);
  // Any other byte than 0 and 1 is not a bool to C++.
  if (header.element == "bool") std::replace_if(first, first + bytes, [](char cell) { return cell != 0; }, 1);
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
  const std::string header = layout::npy_header(element, {window.sizes, window.sizes + window.form->rank});
  const auto bytes = static_cast<std::size_t>(shape_of(window).cells() * window.cell_size);
  save_file(path.view(), {header, {static_cast<const char*>(values.address), bytes}});
}

}  // namespace vcc::detail
