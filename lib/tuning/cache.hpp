// The folder of choices. An entry is one file, replaced whole, so processes share the folder without a lock.
#pragma once

#include <optional>
#include <vector>

#include "support/files.hpp"
#include "tuning/choice.hpp"

namespace vcc::tuning {

class Cache {
 public:
  // From VCC_CACHE_DIR and VCC_CACHE_LIMIT. A frozen cache changes nothing on disk. Throws on a bad limit.
  explicit Cache(bool frozen = false);

  // Empty if the environment names none.
  const fs::path& folder() const { return folder_; }
  std::uint64_t limit() const { return limit_; }

  // Why there is no cache to use, with the remedy. Empty if there is one, or if one could be made.
  std::string obstacle() const;

  // Whatever is missing, damaged or open to other users is a miss.
  std::optional<Choice> find(const Key& key) const;

  // These throw vcc::Error.
  void store(const Choice& choice) const;
  void remove(const Key& key) const;

  struct Contents {
    std::vector<Choice> choices;  // by kernel and shape
    std::vector<std::string> faults;
    std::uint64_t bytes = 0;
  };
  Contents read_all() const;

  // Removes vcc's files and no others, and returns how many entries there were.
  std::size_t clear() const;

 private:
  void require_usable() const;
  void make_room(std::uint64_t added) const;

  fs::path folder_;
  std::uint64_t limit_;
  bool frozen_;
};

}  // namespace vcc::tuning
