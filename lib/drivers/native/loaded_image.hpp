// An artifact's code, mapped and ready to call. dlopen would need a file, which a program may have nowhere to write.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "drivers/elf_file.hpp"

namespace vcc::native {

class LoadedImage {
 public:
  // Throws vcc::Error if the code is malformed or cannot be mapped.
  explicit LoadedImage(const drivers::HostElfFile& file);

  char* base() const { return memory_.get(); }

  // The address of a function that `file` exports.
  void* find(const drivers::HostElfFile& file, std::string_view name) const;

 private:
  struct Unmap {
    std::size_t size;
    void operator()(char* memory) const;
  };

  char* at(std::uint64_t offset, std::uint64_t size) const;
  void relocate(const drivers::HostElfFile& file) const;

  std::unique_ptr<char, Unmap> memory_;
};

}  // namespace vcc::native
