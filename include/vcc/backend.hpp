// The two ways to run a kernel: its original body, or its compiled artifact.
#pragma once

#include <vcc/hbm_tensor.hpp>
#include <vcc/host_tensor.hpp>

#include <concepts>
#include <string_view>
#include <vector>

namespace vcc {
namespace detail {

// Backends differ in what a launch runs. They agree on where every cell goes, because this is their one set of moves.
struct Moves {
  template <class T, class M, class... Given>
  static HostTensor<T, M> from_buf(const std::vector<Opt<T>>& values, Extent<Given>... given) {
    return HostTensor<T, M>::from_buf(values, given...);
  }

  template <class T, class M>
  static std::vector<Opt<T>> to_buf(const HostTensor<T, M>& tensor) {
    return tensor.to_buf();
  }

  template <class T, class M>
  static HbmTensor<T, M> to_hbm(Context& context, const HostTensor<T, M>& tensor) {
    return tensor.to_hbm(context);
  }

  template <class T, class M, class Chip>
  static auto to_host(const HbmTensor<T, M, Chip>& tensor) {
    return tensor.to_host();
  }
};

}  // namespace detail

template <class B>
concept Backend = requires(Context& context, const std::vector<Opt<int>>& values, const HostTensor<int, m<>>& host,
                           const HbmTensor<int, m<>>& device) {
  { B::default_device } -> std::convertible_to<std::string_view>;
  { B::template from_buf<int, m<>>(values) } -> std::same_as<HostTensor<int, m<>>>;
  { B::to_buf(host) } -> std::same_as<std::vector<Opt<int>>>;
  { B::to_hbm(context, host) } -> std::same_as<HbmTensor<int, m<>>>;
  { B::to_host(device) } -> std::same_as<Future<HostTensor<int, m<>>>>;
};

// Runs original bodies.
struct Cpu : detail::Moves {
  static constexpr std::string_view default_device = "cpu";
};

// Runs artifacts through a driver: by default on VCC_DEVICE, or else on the best device present.
struct Npu : detail::Moves {
  static constexpr std::string_view default_device{};
};

#ifdef VCC_CPU_ONLY
using CurrentBackend = Cpu;
#else
using CurrentBackend = Npu;
#endif

}  // namespace vcc
