#include "compiler/portable/check_body.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/lower_printf.hpp"
#include "edf/control_abi.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::size_t most_diagnostics = 10;

// The time to compile grows with about the square of the depth, and is 5 s at this one.
constexpr unsigned deepest_loops = 32;

const char* const heap_message =
    "a kernel cannot use heap allocation; use a local array, or ctx.alloc for a scratch tensor";
const char* const io_message = "a kernel cannot do I/O other than printf; write to a tensor, or return a value";
const char* const throw_message = "a kernel cannot throw; use vcc::require(condition, \"message\")";
const char* const static_message =
    "a kernel cannot use a static local that is initialised at run time; make it constexpr";

const char* const no_body = "', which has no body in the source tree or its headers";
const char* const no_definition = "', which has no definition in the source tree";

bool is_heap(StringRef symbol) {
  static const Regex names(
      "^(_Zn[wa]|_Zd[la]|_ZNK?St7__cxx1112basic_string)|"
      "^(malloc|calloc|realloc|free|aligned_alloc|posix_memalign|strdup|mmap)$");
  return names.match(symbol);
}

bool is_io(StringRef symbol) {
  static const Regex names(
      "^(__)?v?[fsd]?n?printf|scanf$|^(f?puts|f?putc|putchar|f?gets|f?getc|getchar|perror|"
      "f?open(64)?|f?close|f?read|f?write|fflush|std(in|out|err))$|"
      "^_ZSt[345]w?(cout|cerr|cin|clog)$|^_ZNK?S[oid]|^_ZSt(ls|rs)|stream|ios_base|basic_ios");
  return names.match(symbol);
}

bool is_builtin(StringRef symbol) {
  return symbol == fail_name || symbol == allocate_name || symbol == release_name ||
         symbol.starts_with("vcc_region_") || symbol.starts_with("vcc_check_");
}

std::string call_problem(const CallBase& call) {
  if (call.isInlineAsm()) return "a kernel cannot hold inline assembly";
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr) return "a kernel cannot call through a pointer that leads to no function in the source tree";
  const StringRef symbol = callee->getName();
  const std::string name = source_name(symbol);
  if (callee->isTargetIntrinsic()) return cat("a kernel cannot use '", name, "', which belongs to one processor");
  if (callee->isIntrinsic() || is_builtin(symbol)) return "";
  if (symbol == printf_name && callee->isDeclaration()) return printf_problem(call);
  if (symbol == refuse_name) {
    StringRef action;
    getConstantStringInfo(call.getArgOperand(0), action);
    return cat("a kernel cannot ", action.str());
  }
  if (!callee->isDeclaration()) {
    if (callee->isVarArg()) return cat("a kernel cannot call '", name, "', which takes C-style variable arguments");
    return cat("a kernel cannot use this recursion: '", name,
               "' calls itself, and holds a parallel loop or is in a second cycle of calls");
  }
  if (edf::is_importable(symbol)) return "";
  if (is_heap(symbol)) return heap_message;
  if (is_io(symbol)) return io_message;
  if (symbol.starts_with("__cxa_guard")) return static_message;
  if (symbol.starts_with("__cxa_") && (symbol.contains("throw") || symbol.contains("exception"))) return throw_message;
  return cat("a kernel cannot call '", name, no_body);
}

class GlobalChecker {
 public:
  std::string problem(const Value& value) {
    const auto* constant = dyn_cast<Constant>(&value);
    if (constant == nullptr || isa<Function>(constant) || !seen_.insert(constant).second) return "";
    if (const auto* global = dyn_cast<GlobalVariable>(constant)) {
      const StringRef symbol = global->getName();
      // A call through a virtual table is refused by itself, and `isolate` supplies type information.
      if (symbol.starts_with("_ZTV") && global->isDeclaration() && missing_table_.empty()) missing_table_ = symbol;
      if (symbol.starts_with("_ZTV") || symbol.starts_with("_ZTI")) return "";
      if (symbol.starts_with("_ZGV")) return static_message;
      if (global->isDeclaration() && is_io(symbol)) return io_message;
      if (!global->isConstant())
        return cat("a kernel cannot use the mutable global '", source_name(symbol),
                   "'; make it constexpr, or pass it as an argument");
      if (global->isDeclaration()) return cat("a kernel cannot read '", source_name(symbol), no_definition);
    }
    for (const Value* part : constant->operands())
      if (std::string found = problem(*part); !found.empty()) return found;
    return "";
  }

  // A virtual table that the kernel names so far, and that no file defines. Only its address can be used.
  StringRef missing_table() const { return missing_table_; }

 private:
  SmallPtrSet<const Constant*, 32> seen_;
  StringRef missing_table_;
};

bool is_long_double(const Type* type) { return type->isX86_FP80Ty() || type->isFP128Ty(); }

class Checker {
 public:
  std::string problem(const Instruction& instruction) {
    if (is_long_double(instruction.getType()) ||
        any_of(instruction.operands(), [](const Value* operand) { return is_long_double(operand->getType()); }))
      return "a kernel cannot use long double; use double";
    if (instruction.getType()->getScalarType()->is16bitFPTy())
      return "a kernel cannot use the compiler's own 16-bit floating-point types; use vcc::f16 or vcc::bf16";
    if (isa<IndirectBrInst>(instruction)) return "a kernel cannot use a computed goto; use a switch";
    if (const auto* local = dyn_cast<AllocaInst>(&instruction); local != nullptr && !local->isStaticAlloca())
      return "a kernel cannot have an array of variable length; give it a constant size, or use ctx.alloc";
    if (const auto* call = dyn_cast<CallBase>(&instruction))
      if (std::string found = call_problem(*call); !found.empty()) return found;
    for (const Value* operand : instruction.operands())
      if (std::string found = globals_.problem(*operand); !found.empty()) return found;
    if (reads_missing_table(instruction))
      return cat("a kernel cannot read '", source_name(globals_.missing_table()), no_definition);
    return "";
  }

 private:
  // As `typeid` does, or the way to a virtual base.
  bool reads_missing_table(const Instruction& instruction) const {
    if (globals_.missing_table().empty() || !isa<LoadInst>(instruction)) return false;
    SmallVector<const Value*> tables;
    getUnderlyingObjects(getLoadStorePointerOperand(&instruction), tables);
    return any_of(tables, [](const Value* table) {
      if (const auto* global = dyn_cast<GlobalVariable>(table)) return global->isDeclaration();
      const MDNode* type = isa<LoadInst>(table) ? cast<LoadInst>(table)->getMetadata(LLVMContext::MD_tbaa) : nullptr;
      return type != nullptr && type->isTBAAVtableAccess();
    });
  }

  GlobalChecker globals_;
};

// An alloca has no location of its own, so its first use stands for it.
const Instruction* witness(const Instruction* instruction) {
  if (instruction->getDebugLoc()) return instruction;
  const Instruction* first = instruction;
  for (const User* user : instruction->users())
    if (cast<Instruction>(user)->getDebugLoc()) first = cast<Instruction>(user);
  return first;
}

void check_local_sizes(const Function& entry, SourceMap& sources, std::vector<Diagnostic>& diagnostics) {
  std::uint64_t total = 0;
  for (const Instruction& instruction : entry.getEntryBlock()) {
    const auto* local = dyn_cast<AllocaInst>(&instruction);
    if (local == nullptr || !local->isStaticAlloca()) continue;
    total += *local->getAllocationSize(entry.getDataLayout());
    if (total <= most_local_bytes) continue;
    diagnostics.push_back(sources.diagnose(*witness(local), cat("a kernel's local variables may take at most ",
                                                                byte_size(most_local_bytes), "; use ctx.alloc")));
    return;
  }
}

void check_nesting(Function& entry, SourceMap& sources, std::vector<Diagnostic>& diagnostics) {
  const LoopInfo loops{DominatorTree(entry)};
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->getLoopDepth() <= deepest_loops) continue;
    diagnostics.push_back(sources.diagnose(*loop->getHeader()->getTerminator(),
                                           cat("this kernel's loops nest more than ", deepest_loops, " deep")));
    return;
  }
}

}  // namespace

void check_body(Function& entry, SourceMap& sources) {
  Checker checker;
  std::vector<Diagnostic> diagnostics;
  std::set<std::string> reported_messages;
  std::set<std::pair<std::string, unsigned>> reported_lines;
  for (const Instruction& instruction : instructions(entry)) {
    std::string message = checker.problem(instruction);
    if (message.empty() || diagnostics.size() == most_diagnostics) continue;
    Diagnostic diagnostic = sources.diagnose(*witness(&instruction), message);
    diagnostic.lacks_definition = message.ends_with(no_body) || message.ends_with(no_definition);
    // One construct is often several instructions: `new` here, and `delete` at the closing brace.
    if (reported_lines.emplace(diagnostic.location.file, diagnostic.location.line).second &&
        reported_messages.insert(std::move(message)).second)
      diagnostics.push_back(std::move(diagnostic));
  }
  check_local_sizes(entry, sources, diagnostics);
  check_nesting(entry, sources, diagnostics);
  if (!diagnostics.empty()) throw Refused(std::move(diagnostics));
}

}  // namespace vcc::compiler
