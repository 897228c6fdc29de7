// A context's own stream on a card, with its pinned buffers.
#pragma once

#include "drivers/cuda/card.hpp"
#include "drivers/gpu/command_queue.hpp"

namespace vcc::cuda {

std::unique_ptr<gpu::CommandQueue> open_stream(Card& card);

}  // namespace vcc::cuda
