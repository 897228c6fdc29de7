// Everything a program needs to write and launch kernels.
#pragma once

#include <vcc/address.hpp>
#include <vcc/atomic.hpp>
#include <vcc/attribute.hpp>
#include <vcc/axis.hpp>
#include <vcc/backend.hpp>
#include <vcc/chips.hpp>
#include <vcc/context.hpp>
#include <vcc/device_send.hpp>
#include <vcc/dry_run.hpp>
#include <vcc/error.hpp>
#include <vcc/future.hpp>
#include <vcc/half.hpp>
#include <vcc/hbm_tensor.hpp>
#include <vcc/host_tensor.hpp>
#include <vcc/kernel_path.hpp>
#include <vcc/launch.hpp>
#include <vcc/mapping.hpp>
#include <vcc/npu_desc.hpp>
#include <vcc/parallel.hpp>
#include <vcc/random.hpp>
#include <vcc/range.hpp>
#include <vcc/runtime_kind.hpp>
#include <vcc/scan.hpp>
#include <vcc/sort.hpp>
#include <vcc/view.hpp>
