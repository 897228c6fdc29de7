// Nothing unwinds on a device. So every call loses its landing pad, and what ends a computation in the standard
// library becomes a failure of the launch:
//
//   call @__assert_fail("i < n", "a.cpp", 7, ...)     ->   call @vcc_fail("%s", "assertion 'i < n' failed at a.cpp:7")
//   call @std::__throw_out_of_range_fmt(...)          ->   call @vcc_fail(...)
//
// The user's own `throw` stays, and a `catch` is marked, for check_body to refuse.
#pragma once

namespace llvm {
class Module;
}

namespace vcc::compiler {

void lower_exceptions(llvm::Module& module);

}  // namespace vcc::compiler
