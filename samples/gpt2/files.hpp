// Reading the files of a model's folder, with errors that name the file.
#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

namespace gpt2 {

using Json = nlohmann::json;
using Path = std::filesystem::path;

std::ifstream open(const Path& file);

// Without a byte-order mark.
std::string read_text(const Path& file);

// Puts the file's name before any error of `read`.
template <class Read>
auto reading(const Path& file, Read read) try {
  return read();
} catch (const Json::exception& error) {
  const std::string what = error.what();
  throw std::runtime_error(file.string() + " is damaged: " + what.substr(what.find("] ") + 2));
} catch (const std::runtime_error& error) {
  throw std::runtime_error(file.string() + ": " + error.what());
}

}  // namespace gpt2
