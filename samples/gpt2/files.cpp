#include "files.hpp"

#include <cerrno>
#include <cstring>
#include <sstream>

namespace gpt2 {

std::ifstream open(const Path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw std::runtime_error(std::string("cannot read it: ") + std::strerror(errno));
  if (std::filesystem::is_directory(file)) throw std::runtime_error("it is a folder");

  constexpr std::string_view pointer = "version https://git-lfs";
  std::string start(pointer.size(), '\0');
  stream.read(start.data(), std::ssize(start));
  if (start == pointer) throw std::runtime_error("it is only a Git LFS pointer; run `git lfs pull`, or use fetch.sh");
  stream.clear();
  stream.seekg(0);
  return stream;
}

std::string read_text(const Path& file) {
  const std::string text = (std::ostringstream() << open(file).rdbuf()).str();
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace gpt2
