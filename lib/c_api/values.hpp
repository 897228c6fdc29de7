// How well values from C fit a kernel's types.
#pragma once

#include "c_api/prototype.hpp"

namespace vcc::c_api {

// 0 if it cannot be the argument. Sizes, strides and the range of a number are not looked at.
std::size_t fit(const VccValue& value, const Type& type, const edf::SlotRow& row);

// "a read-only array of double, of rank 2"
std::string describe(const VccValue& value);

// Of an array or a tensor. Where the type's cell is an array of numbers, their last axis may be that cell.
VccArray array_in(const VccValue& value, const Type& type = {});

// Of a list, or of an array of one axis that stands for one.
VccValue item_in(const VccValue& value, std::size_t place);

}  // namespace vcc::c_api
