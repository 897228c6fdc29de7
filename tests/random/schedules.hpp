// Random legal schedules. A walk starts at one of planning's candidates, and takes each random step that stays legal.
#pragma once

#include <random>

#include "compiler/schedule/plan.hpp"

namespace random_kernels {

class RandomSchedules {
 public:
  explicit RandomSchedules(std::uint64_t seed) : random_(seed) {}

  // Throws if one of planning's own candidates is illegal, or does not survive as text.
  vcc::compiler::Schedule next(const vcc::compiler::Region& region, const vcc::compiler::Planning& planning);

 private:
  using Schedule = vcc::compiler::Schedule;

  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
  unsigned among(std::initializer_list<unsigned> choices) { return std::data(choices)[below(choices.size())]; }

  Schedule& some_part(Schedule& whole);
  Schedule in_lanes();
  void change(Schedule& schedule);
  void change_tasks(Schedule& schedule);
  void change_sum(Schedule& schedule);
  void change_serial(Schedule& schedule);
  void change_lanes(Schedule& schedule);
  void change_form(Schedule& schedule);
  void change_on_gpu(Schedule& schedule);

  std::mt19937_64 random_;
  std::vector<vcc::compiler::Candidate> candidates_;
};

}  // namespace random_kernels
