// Code that a driver has made for itself, from an artifact's portable bitcode or from an image.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/device/settings.hpp"

namespace vcc::detail {

// The entry's own image for the device, or else one that its driver finalises, which the cache then keeps. Nothing if
// there is neither. Throws vcc::Error if the driver refuses.
VCC_API std::optional<edf::Image> image_for(const edf::Entry& entry, const DeviceListing& device,
                                            const Settings& settings);

// What the device's driver assembles from an image, which the cache then keeps. The driver must have `assemble`.
std::string assembled_code(const edf::Image& image, const VccImage& source, const DeviceListing& device,
                           const Settings& settings);

}  // namespace vcc::detail
