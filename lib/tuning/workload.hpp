// Workload files: the launches that VCC_RECORD writes and `vcc warmup` reads. docs/warmup.md gives the form.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "edf/metadata.hpp"
#include "edf/signature.hpp"

namespace vcc::tuning {

inline constexpr int workload_version = 1;

// One launch as a file gives it, before it is matched with a kernel.
struct Request {
  std::size_t line = 0;
  std::string kernel;
  edf::AxisSizes axes;
  edf::Json scalars = edf::Json::object();
  edf::Json strides = edf::Json::object();
};

struct WorkloadFault {
  std::size_t line;
  std::string message;
};

struct Workload {
  std::vector<Request> requests;
  std::vector<WorkloadFault> faults;
};

Workload parse_workload(std::string text);

// The slots of the launch, with no addresses yet. A scalar that is not given is 1. Throws vcc::Error if the request
// does not fit the kernel.
std::vector<edf::Slot> arguments_for(const Request& request, const edf::Signature& signature,
                                     const std::vector<std::string>& parameter_names);

// The inverse. A parameter with no name goes by its position, from "1".
Request request_for(const std::string& kernel, std::span<const edf::Slot> arguments, const edf::Signature& signature,
                    const std::vector<std::string>& parameter_names);

// One line of JSON.
std::string to_line(const Request& request);

}  // namespace vcc::tuning
