// What tuning decided for one key, and the bytes of a cache entry. docs/cache.md describes them.
#pragma once

#include <vcc/driver.h>

#include <optional>
#include <span>
#include <string>

#include "edf/artifact.hpp"
#include "edf/signature.hpp"

namespace vcc::tuning {

inline constexpr std::uint32_t cache_version = 1;

struct Key {
  std::string code;  // a hash of the signature and of the image that the device runs
  std::string device;
  unsigned threads = 0;
  std::string shape;
  std::string features;  // the device's, in a key for one exact shape; empty in one for a bucket

  bool operator==(const Key&) const = default;

  std::string file_name() const;
};

// The largest size of the bucket that `size` is in.
Index bucket_of(Index size);

// "Row=3 Col=100", and the strides of the views that have gaps.
std::string describe_shape(const edf::Signature& signature, std::span<const edf::Slot> arguments);

// The keys of one kernel on one device.
class Keys {
 public:
  Keys(const edf::Entry& entry, const edf::Image& image, const VccDeviceInfo& device);

  Key for_bucket(const edf::Signature& signature, std::span<const edf::Slot> arguments) const;
  Key for_exact_shape(const edf::Signature& signature, std::span<const edf::Slot> arguments) const;

 private:
  Key common_;
};

// Of the entries that hold what a driver has finalised or assembled. They have no thread count.
Key key_of_finalized(const edf::Entry& entry, const VccDeviceInfo& device);
Key key_of_assembled(const edf::Image& image, const VccDeviceInfo& device);

// Whether `key` was made on a device of this model, features and thread count.
bool is_for(const Key& key, const VccDeviceInfo& device);

struct Choice {
  Key key;
  std::string kernel;
  std::string variant;
  double gain = 1;           // the default's time over this one's
  std::string untimed = {};  // why this is only the compiler's choice; a launch that can be timed replaces it
  std::optional<edf::Image> specialised = {};  // holds `variant` alone, which is then not the artifact's
  std::string attempt = {};  // if `vcc warmup` failed to time it: a hash of the arguments and the timeout
};

std::string encode(const Choice& choice);

// Throws vcc::Error, whose text completes "the file ...".
Choice decode(std::string_view bytes);

// A whole cache as one file.
std::string encode_bundle(const std::vector<Choice>& choices);
std::vector<Choice> decode_bundle(std::string_view bytes);

}  // namespace vcc::tuning
