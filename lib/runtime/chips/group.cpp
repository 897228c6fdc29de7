#include "runtime/chips/group.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "support/text.hpp"

namespace vcc::detail {

namespace {

std::string name_of(const std::vector<DeviceListing>& devices) {
  std::vector<std::string> names(devices.size());
  std::ranges::transform(devices, names.begin(), &DeviceListing::name);
  return join(names, ",");
}

}  // namespace

ChipGroup::ChipGroup(const std::vector<DeviceListing>& devices, std::shared_ptr<RankLink> link,
                     const std::shared_ptr<Queue>& queue)
    : Owner(name_of(devices), Settings::from_environment(), queue), link_(std::move(link)) {
  for (const DeviceListing& device : devices) {
    if (device.driver != devices.front().driver)
      throw Error(cat("a context's chips have one driver, so it cannot have both ", devices.front().name, " and ",
                      device.name));
    local_.push_back(std::make_shared<Chip>(device, settings(), queue));
    if (local_.size() > 1) workers_.push_back(std::make_shared<Queue>(Queue::Role::Inner));
  }
}

void ChipGroup::on_each(const std::function<void(std::size_t)>& work, bool at_once) const {
  if (local_.size() == 1) return work(0);
  std::vector<std::string> errors(local_.size());
  const auto attempt = [&](std::size_t chip) {
    try {
      work(chip);
    } catch (const std::exception& error) {
      errors[chip] = cat("chip ", chip, ": ", error.what());
    }
  };
  for (std::size_t chip = 1; at_once && chip < local_.size(); ++chip)
    drop(workers_[chip - 1]->submit(task_of([&, chip] { attempt(chip); }), Work::Parallel));
  attempt(0);
  for (std::size_t chip = 1; chip < local_.size(); ++chip) at_once ? workers_[chip - 1]->finish() : attempt(chip);
  for (const std::string& error : errors)
    if (!error.empty()) throw Error(error);
}

void ChipGroup::close() noexcept {
  queue().close();
  for (const std::shared_ptr<Queue>& worker : workers_) worker->close();
  if (link_) link_->leave();
}

}  // namespace vcc::detail
