#include "python/future.hpp"

#include <algorithm>
#include <list>
#include <span>
#include <utility>

namespace vcc::python {
namespace {

// Dropped futures whose work still needs them. The interpreter's lock guards it.
std::list<Future>& unfinished() {
  static auto& all = *new std::list<Future>;
  return all;
}

nb::object number_from(const VccValue& number) {
  if (number.element == VCC_BOOL) return nb::bool_(number.integer != 0);
  if (number.element == VCC_U64) return nb::int_(static_cast<std::uint64_t>(number.integer));
  if (number.element < VCC_U64) return nb::int_(number.integer);
  if (number.element <= VCC_F64) return nb::float_(number.real);
  return nb::steal(PyComplex_FromDoubles(number.real, number.imaginary));
}

bool has_cells(const VccValue& value) {
  return value.kind == VCC_ARRAY || value.kind == VCC_TENSOR ||
         std::ranges::any_of(std::span(value.items, value.count), has_cells);
}

nb::object object_from(const VccValue& value) {
  switch (value.kind) {
    case VCC_NOTHING: return nb::none();
    case VCC_NUMBER: return number_from(value);
    case VCC_ARRAY: return nb::bytes(value.array.data, value.array.struct_bytes);
    case VCC_TENSOR: return nb::cast(Tensor::from(vcc_share_tensor, value.tensor));
    case VCC_LIST: break;
  }
  nb::list items;
  for (const VccValue& item : std::span(value.items, value.count)) items.append(object_from(item));
  return nb::tuple(items);
}

}  // namespace

Future::Future(Future&& other) noexcept
    : finish(std::move(other.finish)),
      future_(std::exchange(other.future_, nullptr)),
      arguments_(std::move(other.arguments_)),
      owner_(std::move(other.owner_)),
      has_tensors_(other.has_tensors_),
      is_done_(other.is_done_),
      was_interrupted_(other.was_interrupted_) {}

Future::~Future() {
  if (future_ == nullptr) return;
  const bool is_needed = was_interrupted_ || (arguments_ && arguments_->holds_memory());
  if (is_needed && !is_done()) {
    unfinished().push_back(std::move(*this));
  } else {
    vcc_drop(future_);
  }
}

bool Future::is_done() { return is_done_ = is_done_ || vcc_poll(future_, 0) != 0; }

nb::object Future::result() {
  const auto poll = [&] {
    const nb::gil_scoped_release unlocked;
    return vcc_poll(future_, signal_interval) != 0;
  };
  while (!is_done_ && !poll()) {
    if (PyErr_CheckSignals() == 0) continue;
    was_interrupted_ = true;
    throw nb::python_error();
  }
  is_done_ = true;
  // Their errors come first.
  forget_finished_work(true);
  const VccValue* value = nullptr;
  check(vcc_wait(future_, &value));
  nb::object result = object_from(*value);
  arguments_.reset();
  return has_cells(*value) ? finish(result, has_tensors_) : result;
}

// They end only after the walk, since to end one runs Python's code, which may come back here.
void Future::forget_finished_work(bool looks_at_all) {
  std::list<Future>& all = unfinished();
  std::list<Future> ending;
  for (auto next = all.begin(); next != all.end();) {
    if (const auto own = next++; own->is_done()) {
      ending.splice(ending.end(), all, own);
    } else if (!looks_at_all) {
      break;
    }
  }
}

bool Future::has_interrupted_work() {
  return std::ranges::any_of(unfinished(), [](Future& future) { return future.was_interrupted_ && !future.is_done(); });
}

}  // namespace vcc::python
