#include "targets/specialised.hpp"

#include "passes/alias_scopes.hpp"
#include "passes/bitcode.hpp"
#include "passes/builtins.hpp"
#include "passes/fingerprint.hpp"
#include "passes/ignore_nan.hpp"
#include "passes/plain_loops.hpp"
#include "passes/specialize.hpp"

namespace vcc::targets {

using namespace llvm;
using namespace passes;

Specialised::Specialised(const edf::Entry& entry, std::vector<edf::Pin> pinned, bool is_disjoint, LLVMContext& context,
                         Optimizer& optimizer)
    : module(read_bitcode(entry.bitcode, context)), pins(std::move(pinned)), disjoint(is_disjoint) {
  Function& kernel = entry_of(*module);
  pin_arguments(kernel, pins);
  add_alias_scopes(kernel, disjoint);
  if (entry.fast_math) ignore_nan_in_extremes(*module);
  simplify_kernel(kernel, optimizer);
  for (Function& function : *module)
    if (!function.isDeclaration()) tag_plain_loops(function);
  verify(*module, "specialising");
  fingerprint = Fingerprinter().definition(kernel);
}

std::string variant_symbol(const edf::Entry& entry, const std::string& variant) {
  // The linker would read what follows an '@' as a version.
  std::string symbol = entry.identity.name + '.' + variant;
  std::ranges::replace(symbol, '@', '_');
  return symbol;
}

}  // namespace vcc::targets
