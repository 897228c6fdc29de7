#include "edf/kernel_name.hpp"

#include <cxxabi.h>
#include <vcc/error.hpp>
#include <vcc/kernel_path.hpp>

#include <charconv>
#include <cstdlib>

#include "support/text.hpp"

namespace vcc::edf {
namespace {

constexpr std::string_view wrapper = "N3vcc6detail8KernelIdIXadL_Z";

bool demangles(const std::string& type) {
  char* text = abi::__cxa_demangle(type.c_str(), nullptr, nullptr, nullptr);
  const bool valid = text != nullptr;
  std::free(text);
  return valid;
}

class Parser {
 public:
  explicit Parser(std::string_view mangled) : mangled_(mangled), rest_(mangled) {}

  KernelName parse() {
    if (!rest_.starts_with(wrapper)) reject();
    rest_.remove_prefix(wrapper.size());
    const bool nested = keep("N");
    // Inside the wrapper, its own namespaces are abbreviated.
    if (keep("S_")) name_.scopes = {"vcc"};
    if (keep("S0_")) name_.scopes = {"vcc", "detail"};
    for (;;) {
      if (rest_.starts_with('L')) rest_.remove_prefix(1);
      name_.function = identifier();
      while (keep("B")) identifier();
      if (!nested || rest_.starts_with('E') || (rest_.starts_with('I') && !skip_class_arguments())) break;
      name_.scopes.push_back(name_.function.starts_with("_GLOBAL__N") ? "anon" : name_.function);
    }
    name_.id += rest_;
    return name_;
  }

 private:
  [[noreturn]] void reject() const {
    throw Error(cat("a kernel must be a named function in a namespace or a class, which ", mangled_, " is not"));
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    name_.id += taken;
    rest_.remove_prefix(count);
    return taken;
  }

  bool keep(std::string_view token) { return rest_.starts_with(token) && !take(token.size()).empty(); }

  std::string identifier() {
    std::size_t length = 0;
    const auto [end, code] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
    if (code != std::errc()) reject();
    take(static_cast<std::size_t>(end - rest_.data()));
    if (length > rest_.size()) reject();
    return std::string(take(length));
  }

  // Template arguments have a large grammar, so the demangler is asked where they end. If a name follows them they
  // were a class's; otherwise they are the function's, and the name is complete.
  bool skip_class_arguments() {
    for (std::size_t end = rest_.find('E'); end != std::string_view::npos; end = rest_.find('E', end + 1)) {
      const char next = end + 1 < rest_.size() ? rest_[end + 1] : '\0';
      if (next < '1' || next > '9') continue;
      const std::string arguments = cat(wrapper, name_.id, rest_.substr(0, end + 1));
      // The second test fails where the name had already ended, and its parameters had begun.
      if (demangles(arguments + "1xEEEEE") && !demangles(arguments + "1xEEEE")) return !take(end + 1).empty();
    }
    return false;
  }

  std::string_view mangled_;
  std::string_view rest_;
  KernelName name_;
};

}  // namespace

std::string KernelName::qualified() const { return scopes.empty() ? function : join(scopes, "::") + "::" + function; }

std::string KernelName::artifact_path(std::string_view out_dir) const {
  return kernel_path(out_dir, scopes.empty() ? "main" : scopes.front(), join(scopes, "::"), function);
}

KernelName parse_kernel_name(std::string_view mangled) { return Parser(mangled).parse(); }

}  // namespace vcc::edf
