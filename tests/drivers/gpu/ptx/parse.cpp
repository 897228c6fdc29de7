// From PTX's text to kernels.
#include <algorithm>
#include <charconv>
#include <optional>

#include "arithmetic.hpp"
#include "kernel.hpp"

namespace vcc::ptx {
namespace {

using Text = std::string_view;

bool is_in_word(char letter) { return std::isalnum(letter) != 0 || Text("_$%.-").find(letter) != Text::npos; }

class Tokens {
 public:
  explicit Tokens(Text text) : rest_(text) { advance(); }

  Text next() const { return next_; }
  Text line() const { return {next_.begin(), std::ranges::find(rest_, '\n')}; }

  Text take() {
    if (next_.empty()) throw Fault("the text ends too soon");
    const Text token = next_;
    advance();
    return token;
  }

  bool accept(Text token) { return next_ == token && !take().empty(); }

  void expect(Text token) {
    if (!accept(token)) throw Fault("expected '" + std::string(token) + "'");
  }

  Word number() {
    Text digits = take();
    const bool is_negative = digits.starts_with('-');
    digits.remove_prefix(is_negative ? 1 : 0);
    // A float is written as its bits, after 0f or 0d.
    const bool is_hex = digits.size() > 2 && digits[0] == '0' && Text("xfd").find(digits[1]) != Text::npos;
    digits = digits.substr(is_hex ? 2 : 0);
    digits.remove_suffix(digits.ends_with('U') ? 1 : 0);
    Word value = 0;
    if (std::from_chars(digits.begin(), digits.end(), value, is_hex ? 16 : 10).ptr != digits.end() || digits.empty())
      throw Fault("expected a number or a declared name");
    return is_negative ? -value : value;
  }

 private:
  void advance() {
    for (;; rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()))) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
      if (!rest_.starts_with("//")) break;
    }
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_in_word) - rest_.begin());
    next_ = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(next_.size());
  }

  Text rest_;
  Text next_;
};

std::optional<Type> type_named(Text word) {
  if (word == "pred") return Type{'p', 1};
  for (const unsigned bits : {8U, 16U, 32U, 64U})
    if (word.substr(1) == std::to_string(bits) && Text(bits < 32 ? "bsu" : "bsuf").find(word.front()) != Text::npos)
      return Type{word.front(), bits};
  return std::nullopt;
}

Space space_of(const Opcode& opcode) {
  return opcode.has("global")   ? Space::Global
         : opcode.has("shared") ? Space::Shared
         : opcode.has("local")  ? Space::Local
         : opcode.has("param")  ? Space::Parameter
                                : Space::Generic;
}

class KernelParser {
 public:
  explicit KernelParser(Tokens& tokens) : tokens_(tokens) {
    for (const auto& [name, first] :
         {std::pair{"%tid", ThreadIndex}, {"%ntid", BlockSize}, {"%ctaid", BlockIndex}, {"%nctaid", GridSize}})
      for (unsigned axis = 0; axis < 3; ++axis) names_[std::string(name) + '.' + "xyz"[axis]] = {first + axis};
  }

  Kernel parse() && {
    kernel_.name = tokens_.take();
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      tokens_.expect(".param");
      tokens_.expect(".u64");
      names_[std::string(tokens_.take())] = constant(Word{8} * kernel_.parameters++);
      tokens_.accept(",");
    }
    while (!tokens_.accept("{")) {
      const Text directive = tokens_.take();
      if (directive != ".maxntid" && directive != ".minnctapersm")
        throw Fault("the interpreter lacks " + std::string(directive));
      if (const auto count = static_cast<unsigned>(tokens_.number()); directive == ".maxntid")
        kernel_.most_threads = count;
    }
    parse_block();
    for (const auto& [place, label] : branches_) kernel_.code[place].targets.push_back(labels_.at(label));
    mark_guesses();
    kernel_.code.push_back({Action::Exit, "the kernel's end"});
    return std::move(kernel_);
  }

 private:
  void parse_block() {
    while (!tokens_.accept("}")) {
      const Text line = tokens_.line();
      if (tokens_.accept("{")) {
        parse_block();
      } else if (tokens_.next().starts_with('$')) {
        parse_label();
      } else {
        parse_statement(line);
      }
    }
  }

  void mark_guesses() {
    for (const Instruction& swap : kernel_.code) {
      if (swap.action != Action::Atomic || swap.sources.size() != 3) continue;
      for (Instruction& load : kernel_.code)
        load.is_guess |=
            load.action == Action::Load && load.sources[0] == swap.sources[0] && load.offset == swap.offset;
    }
  }

  void parse_label() {
    const Text name = tokens_.take();
    tokens_.expect(":");
    if (!tokens_.accept(".branchtargets")) return void(labels_[name] = kernel_.code.size());
    for (tables_[name] = {tokens_.take()}; tokens_.accept(",");) tables_[name].push_back(tokens_.take());
    tokens_.expect(";");
  }

  void parse_statement(Text line) try {
    if (tokens_.accept(".reg")) {
      declare_registers();
    } else if (tokens_.next() == ".shared" || tokens_.next() == ".local") {
      declare_variable(tokens_.take() == ".shared" ? kernel_.shared_sizes : kernel_.local_sizes);
    } else if (tokens_.accept(".pragma")) {
      while (tokens_.next() != ";") tokens_.take();
    } else {
      kernel_.code.push_back(parse_instruction(line));
    }
    tokens_.expect(";");
  } catch (const Fault& fault) {
    throw Fault(std::string(fault.what()) + ", in: " + std::string(line));
  }

  void declare_registers() {
    const Word mask = Opcode("reg" + std::string(tokens_.take())).type().mask();
    const std::string name(tokens_.take());
    if (!tokens_.accept("<")) return void(names_[name] = {kernel_.rows++, false, mask});
    for (Word i = 0, count = tokens_.number(); i < count; ++i)
      names_[name + std::to_string(i)] = {kernel_.rows++, false, mask};
    tokens_.expect(">");
  }

  void declare_variable(std::vector<Word>& sizes) {
    tokens_.expect(".align");
    tokens_.number();
    tokens_.expect(".b8");
    names_[std::string(tokens_.take())] = constant((sizes.size() + 1) * variable_pitch);
    tokens_.expect("[");
    sizes.push_back(tokens_.number());
    tokens_.expect("]");
  }

  Row constant(Word value) {
    const auto [place, is_new] = constants_.try_emplace(value, static_cast<unsigned>(kernel_.constants.size()));
    if (is_new) kernel_.constants.push_back(value);
    return {place->second, true};
  }

  // A literal has the width of `type`.
  Row operand(Type type = {'b', 64}) {
    if (tokens_.accept("_")) return {};
    const auto found = names_.find(tokens_.next());
    if (found == names_.end()) return constant(tokens_.number() & type.mask());
    tokens_.take();
    return found->second;
  }

  // One, or a vector in braces.
  std::vector<Row> operands(Type type) {
    if (!tokens_.accept("{")) return {operand(type)};
    std::vector<Row> rows{operand(type)};
    while (tokens_.accept(",")) rows.push_back(operand(type));
    tokens_.expect("}");
    return rows;
  }

  void parse_address(Instruction& instruction) {
    tokens_.expect("[");
    instruction.sources.push_back(operand());
    if (tokens_.accept("+")) instruction.offset = static_cast<std::int64_t>(tokens_.number());
    tokens_.expect("]");
  }

  void parse_sources(Instruction& instruction, Type type) {
    while (tokens_.accept(",")) std::ranges::copy(operands(type), std::back_inserter(instruction.sources));
  }

  Instruction parse_instruction(Text line) {
    Instruction instruction{.text = std::string(line)};
    if (tokens_.accept("@")) {
      instruction.is_guarded = true;
      instruction.runs_if = !tokens_.accept("!");
      instruction.guard = operand();
    }
    const Opcode opcode(tokens_.take());
    const std::string& name = opcode.name();
    if (name == "ret" || name == "exit") {
      instruction.action = Action::Exit;
    } else if (name == "bra") {
      instruction.action = Action::Branch;
      branches_.emplace_back(kernel_.code.size(), tokens_.take());
    } else if (name == "brx") {
      instruction.action = Action::Switch;
      instruction.sources = {operand()};
      tokens_.expect(",");
      for (const Text label : tables_.at(tokens_.take())) branches_.emplace_back(kernel_.code.size(), label);
    } else if (name == "bar") {
      opcode.allow_only({"warp", "sync"});
      instruction.action = opcode.has("warp") ? Action::WarpBarrier : Action::Barrier;
      instruction.sources = {operand()};
    } else if (name == "ld" || name == "st" || name == "atom") {
      parse_access(opcode, instruction);
    } else {
      parse_computation(opcode, instruction);
    }
    if (std::ranges::any_of(instruction.results, &Row::is_constant)) throw Fault("a result must be a register");
    return instruction;
  }

  void parse_access(const Opcode& opcode, Instruction& instruction) {
    instruction.action = opcode.name() == "ld" ? Action::Load : opcode.name() == "st" ? Action::Store : Action::Atomic;
    instruction.type = opcode.type();
    instruction.space = space_of(opcode);
    if (instruction.action == Action::Atomic) {
      instruction.functions = {atomic_update(opcode, instruction.space)};
    } else {
      opcode.allow_only({"global", "shared", "local", "param", "nc", "v2", "v4", "relaxed", "gpu", "volatile"});
    }
    if (instruction.action != Action::Store) {
      instruction.results = operands(instruction.type);
      tokens_.expect(",");
    }
    parse_address(instruction);
    parse_sources(instruction, instruction.type);
  }

  void parse_computation(const Opcode& opcode, Instruction& instruction) {
    instruction.results = operands({});
    // The addend of a wide product is wider than the type.
    parse_sources(instruction, opcode.has("wide") || opcode.name() == "isspacep" || opcode.name().starts_with("sh")
                                   ? Type{'b', 64}
                                   : opcode.type());
    if (opcode.name() == "shfl") {
      instruction.action = Action::Shuffle;
      instruction.functions = {shuffle_source(opcode)};
    } else if (opcode.name() == "mov" && instruction.results.size() + instruction.sources.size() > 2) {
      instruction.functions = regrouping(opcode.type(), instruction);
    } else {
      instruction.functions = computation(opcode);
      if (opcode.name() == "addc" || opcode.name() == "subc") instruction.sources.push_back({Carry});
      if (opcode.has("cc")) instruction.results.push_back({Carry});
    }
    if (instruction.sources.size() > (instruction.action == Action::Shuffle ? 4 : 3)) throw Fault("too many operands");
    while (instruction.sources.size() < 3) instruction.sources.push_back(constant(0));
  }

  // A move that joins two halves, or takes a register apart, from its lowest bits.
  static std::vector<Function> regrouping(Type type, const Instruction& move) {
    if (move.sources.size() == 2)
      return {[half = type.bits / 2](Word low, Word high, Word) { return high << half | low; }};
    if (move.sources.size() != 1) throw Fault("the interpreter lacks this move");
    std::vector<Function> parts;
    for (unsigned shift = 0; shift < type.bits; shift += type.bits / static_cast<unsigned>(move.results.size()))
      parts.emplace_back([shift](Word whole, Word, Word) { return whole >> shift; });
    return parts;
  }

  Tokens& tokens_;
  Kernel kernel_;
  std::map<std::string, Row, std::less<>> names_;
  std::map<Word, unsigned> constants_;
  std::map<Text, std::size_t> labels_;
  std::map<Text, std::vector<Text>> tables_;  // of labels
  std::vector<std::pair<std::size_t, Text>> branches_;
};

}  // namespace

Opcode::Opcode(std::string_view text) : words_(1) {
  for (const char letter : text) letter == '.' ? void(words_.emplace_back()) : words_.back().push_back(letter);
}

bool Opcode::has(std::string_view word) const { return std::ranges::count(words_, word) != 0; }

Type Opcode::type(std::size_t from_end) const {
  const auto found = from_end + 1 < words_.size() ? type_named(words_[words_.size() - 1 - from_end]) : std::nullopt;
  if (!found) throw Fault("the interpreter lacks this instruction, or its type");
  return *found;
}

void Opcode::allow_only(std::initializer_list<std::string_view> known) const {
  for (std::size_t i = 1; i < words_.size(); ++i)
    if (std::ranges::count(known, words_[i]) == 0 && !type_named(words_[i]))
      throw Fault("the interpreter lacks ." + words_[i]);
}

Module parse(std::string_view text) {
  Tokens tokens(text);
  Module module;
  while (!tokens.next().empty()) {
    const Text directive = tokens.take();
    if (directive == ".version" || directive == ".target" || directive == ".address_size") {
      tokens.take();
    } else if (directive == ".visible" && tokens.accept(".entry")) {
      Kernel kernel = KernelParser(tokens).parse();
      module[kernel.name] = std::move(kernel);
    } else {
      throw Fault("the interpreter lacks " + std::string(directive) + " outside a kernel");
    }
  }
  return module;
}

}  // namespace vcc::ptx
