#include "frontend/host_flags.hpp"

#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include "support/text.hpp"

namespace vcc::frontend {

using namespace clang::options;
using llvm::StringRef;
using llvm::opt::Arg;

namespace {

using Words = std::vector<std::string>;

constexpr ID include_paths[] = {OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter};
constexpr ID other_paths[] = {OPT__sysroot_EQ, OPT_isysroot, OPT_gcc_toolchain, OPT_gcc_install_dir_EQ,
                              OPT_embed_dir_EQ};

// clang-format off
constexpr ID meaningful[] = {
    OPT_D, OPT_U, OPT_undef, OPT_pthread, OPT_trigraphs, OPT_ftrigraphs, OPT_fno_trigraphs, OPT_stdlib_EQ, OPT_nostdinc,
    OPT_nostdincxx, OPT_iprefix, OPT_iwithprefix, OPT_iwithprefixbefore, OPT_iwithsysroot,
    OPT_fsigned_char, OPT_fno_signed_char, OPT_funsigned_char, OPT_fno_unsigned_char, OPT_fshort_enums,
    OPT_fno_short_enums, OPT_fshort_wchar, OPT_fno_short_wchar, OPT_fpack_struct, OPT_fpack_struct_EQ,
    OPT_fno_pack_struct, OPT_mms_bitfields, OPT_mno_ms_bitfields, OPT_fchar8__t, OPT_fno_char8__t,
    OPT_fwrapv, OPT_fno_wrapv, OPT_fwrapv_pointer, OPT_fstrict_overflow, OPT_fno_strict_overflow, OPT_fstrict_aliasing,
    OPT_fno_strict_aliasing, OPT_fexceptions, OPT_fno_exceptions, OPT_frtti, OPT_fno_rtti, OPT_fms_extensions,
    OPT_fdeclspec, OPT_fno_operator_names, OPT_fgnu_keywords, OPT_fno_gnu_keywords, OPT_fdollars_in_identifiers,
    OPT_fno_access_control, OPT_fno_elide_constructors, OPT_fgnu89_inline, OPT_fexperimental_library,
    OPT_ftemplate_depth_EQ, OPT_fconstexpr_depth_EQ, OPT_fconstexpr_steps_EQ, OPT_fbracket_depth_EQ,
    OPT_march_EQ, OPT_m_x86_Features_Group};
// clang-format on

// Dropping one of these would give a kernel another result than its original body has.
bool cannot_be_followed(StringRef flag) {
  for (const StringRef charset : {"-finput-charset=", "-fexec-charset="})
    if (flag.consume_front(charset)) return !flag.equals_insensitive("utf-8") && !flag.equals_insensitive("utf8");
  return llvm::is_contained(
      {"-m32", "-mx32", "-m16", "-mbig-endian", "-mabi=ilp32", "-fsingle-precision-constant", "-funsigned-bitfields",
       "-fno-signed-bitfields", "-fsso-struct=big-endian", "-mlong-double-64", "-mlong-double-128"},
      flag);
}

template <class Visit>
void for_each_argument(const Words& words, Visit visit) {
  llvm::SmallVector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  unsigned incomplete = 0;
  unsigned missing = 0;
  for (const Arg* argument :
       clang::getDriverOptTable().ParseArgs(pointers, incomplete, missing, llvm::opt::Visibility(ClangOption)))
    visit(*argument);
}

bool is_among(const Arg& argument, llvm::ArrayRef<ID> options) {
  return llvm::any_of(options, [&](ID option) { return argument.getOption().matches(option); });
}

class Rewriter {
 public:
  Rewriter(Command& command, const fs::path& folder, const PrecompiledLookup& header_of)
      : command_(command), folder_(folder), header_of_(header_of) {}

  void rewrite(const Words& words) {
    Words inner;
    for_each_argument(words, [&](const Arg& argument) {
      if (is_among(argument, {OPT_Wp_COMMA, OPT_Xpreprocessor, OPT_Xclang})) {
        inner.insert(inner.end(), argument.getValues().begin(), argument.getValues().end());
      } else {
        take(argument);
      }
    });
    for_each_argument(inner, [&](const Arg& argument) { take(argument); });

    // Past the driver, which would use a precompiled header that it found beside the real one.
    for (const auto& [option, name] : forced_) {
      const std::string header = find_forced(name);
      if (llvm::is_contained(command_.forced_includes, header)) continue;
      command_.forced_includes.push_back(header);
      llvm::append_values(command_.flags, "-Xclang", option, "-Xclang", header);
    }
  }

 private:
  std::string absolute(StringRef path) const {
    // A leading '=' stands for the system root.
    return path.starts_with('=') ? path.str() : tidy_path(folder_ / path.str()).string();
  }

  fs::path source_of(const fs::path& precompiled) const { return header_of_ ? header_of_(precompiled) : fs::path(); }

  // Left relative, the name would first be sought where vcc runs.
  std::string find_forced(const std::string& name) const {
    std::error_code ignored;
    for (const fs::path folder : llvm::concat<const std::string>(Words{folder_}, command_.include_folders)) {
      if (fs::is_regular_file(folder / name, ignored)) return tidy_path(folder / name);
      // Meson gives GCC a folder that holds only the header's precompiled form.
      if (const fs::path header = source_of(tidy_path(folder / (name + ".gch"))); !header.empty()) return header;
    }
    return name;
  }

  void take(const Arg& argument) {
    const llvm::opt::Option option = argument.getOption();
    const StringRef value = argument.getNumValues() == 0 ? "" : argument.getValue();
    const std::string name = option.getPrefixedName().str();
    std::string flag = option.matches(OPT_UNKNOWN) ? value.str() : name + value.str();

    if (cannot_be_followed(flag)) {
      command_.problem = cat("vcc cannot compile kernels under ", flag, ", which changes what the source means");
    } else if (is_among(argument, include_paths)) {
      command_.include_folders.push_back(absolute(value));
      command_.flags.push_back(name + command_.include_folders.back());
    } else if (is_among(argument, other_paths)) {
      command_.flags.push_back(name + absolute(value));
    } else if (is_among(argument, {OPT_include, OPT_imacros})) {
      forced_.emplace_back(name, value);
    } else if (option.matches(OPT_include_pch)) {
      if (const fs::path header = source_of(absolute(value)); !header.empty()) forced_.emplace_back("-include", header);
    } else if (option.matches(OPT_g_Group)) {
      command_.line_tables = !is_among(argument, {OPT_g0, OPT_ggdb0});
    } else if (option.matches(OPT_x)) {
      command_.plain_c = value == "c" || (value == "none" && command_.plain_c);
    } else if (is_among(argument, {OPT_fopenmp, OPT_fopenmp_EQ})) {
      // The macro as GCC has it. vcc reads the directives with or without it.
      command_.flags.emplace_back("-D_OPENMP=201511");
    } else if (StringRef limit = flag;
               limit.consume_front("-fconstexpr-ops-limit=") || limit.consume_front("-fconstexpr-loop-limit=")) {
      command_.flags.emplace_back("-fconstexpr-steps=2147483647");
    } else if (option.matches(OPT_std_EQ) ? value.contains("++") != command_.plain_c : is_among(argument, meaningful)) {
      command_.flags.push_back(std::move(flag));
    }
  }

  Command& command_;
  const fs::path& folder_;
  const PrecompiledLookup& header_of_;
  std::vector<std::pair<std::string, std::string>> forced_;
};

}  // namespace

void add_host_flags(Command& command, const Words& words, const fs::path& folder, const PrecompiledLookup& header_of) {
  Rewriter(command, folder, header_of).rewrite(words);
}

bool is_for_another_processor(const std::string& flag, const std::string& architecture) {
  const bool x86 = architecture == "x86_64";
  if (StringRef processor = flag; processor.consume_front("-march=")) {
    if (processor == "native") return !StringRef(llvm::sys::getProcessTriple()).starts_with(architecture);
    return x86 ? llvm::X86::parseArchX86(processor, true) == llvm::X86::CK_None
               : llvm::AArch64::parseArch(processor.split('+').first) == nullptr;
  }
  bool x86_feature = false;
  if (flag.starts_with("-m"))
    for_each_argument({flag}, [&](const Arg& argument) { x86_feature = is_among(argument, OPT_m_x86_Features_Group); });
  return x86_feature && !x86;
}

}  // namespace vcc::frontend
