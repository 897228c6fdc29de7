// What config.json and generation_config.json say of a model.
#pragma once

#include <vcc/axis.hpp>

#include <set>

#include "files.hpp"

namespace gpt2 {

struct Config {
  vcc::Index words, positions, layers, heads, width, inner_width;
  float epsilon;
  bool exact_gelu;
  bool scales_by_features, scales_by_layer;  // attention does
  bool tied;                                 // the embedding is the output layer too
  int first_token;                           // -1 for none
  std::set<int> last_tokens;

  static Config read(const Path& folder);
};

}  // namespace gpt2
