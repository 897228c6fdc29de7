// Teaches Clang [[device]] and [[vcc::device]].
#pragma once

namespace clang {
class FunctionDecl;
}

namespace vcc::frontend {

bool is_marked(const clang::FunctionDecl& function);

}  // namespace vcc::frontend
