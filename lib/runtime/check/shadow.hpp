// What a checked launch remembers about one stretch of memory: who last touched each part of it.
#pragma once

#include <cstdlib>
#include <memory>
#include <new>
#include <optional>

#include "edf/check_abi.hpp"
#include "runtime/check/loop_nest.hpp"

namespace vcc::detail {

// Zeros that cost memory only where they are touched, since most launches never read, or never write, most tensors.
template <class T>
class Zeroed {
 public:
  explicit operator bool() const { return values_ != nullptr; }

  // `count` is the same each time.
  T* get(std::size_t count) {
    if (!values_) values_.reset(static_cast<T*>(std::calloc(count + 1, sizeof(T))));
    if (!values_) throw std::bad_alloc();
    return values_.get();
  }

 private:
  struct Free {
    void operator()(T* values) const { std::free(values); }
  };

  std::unique_ptr<T, Free> values_;
};

class Shadow {
 public:
  struct Record {
    Moment moment : 44;
    std::uint64_t site : 20;
  };

  struct Race {
    const LoopNest::Loop* loop;
    Record earlier;
    std::uint64_t address;
  };

  Shadow(std::uint64_t begin, std::uint64_t bytes) : begin_(begin), bytes_(bytes) {}

  std::uint64_t begin() const { return begin_; }
  std::uint64_t bytes() const { return bytes_; }
  bool contains(std::uint64_t address, std::uint64_t bytes) const {
    return address - begin_ <= bytes_ && bytes <= bytes_ - (address - begin_);
  }

  // Makes this a local variable's, born inside `depth` loops.
  void set_birth(std::size_t depth) { birth_ = depth; }
  bool is_variable() const { return birth_.has_value(); }

  // Records an access, unless it races with an earlier one.
  std::optional<Race> touch(std::uint64_t address, std::uint64_t bytes, const edf::CheckSite& site,
                            const LoopNest& loops);

  // Which bytes this launch has written, for memory that no Buffer keeps that for.
  void mark_written(std::uint64_t address, std::uint64_t bytes);
  std::optional<std::uint64_t> first_unwritten(std::uint64_t address, std::uint64_t bytes);

 private:
  enum Kind { Write, Read, Atomic, Kinds };

  std::size_t grains() const { return (bytes_ >> shift_) + 1; }
  // The first grain of an access, and the one after its last.
  std::pair<std::size_t, std::size_t> grains_of(std::uint64_t address, std::uint64_t bytes);

  std::uint64_t begin_;
  std::uint64_t bytes_;
  // Memory is followed in grains of 2^shift bytes, which shrink until each access covers whole ones.
  unsigned shift_ = 3;
  std::optional<std::size_t> birth_;
  std::array<Zeroed<Record>, Kinds> records_;
  Zeroed<char> written_;
};

}  // namespace vcc::detail
