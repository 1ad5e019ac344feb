#include "solver/fields/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numbers>
#include <optional>
#include <span>

#include "graphsolve/errors.hpp"
#include "solver/text/text.hpp"

namespace graphsolve {
namespace {

using enum Operation;

struct Symbol {
  std::string_view text;
  Operation operation;
};

constexpr auto variables = std::to_array<Symbol>({{"x", x}, {"y", y}, {"z", z}, {"t", t}});
constexpr auto functions = std::to_array<Symbol>(
    {{"sin", sin},     {"cos", cos},   {"tan", tan},   {"asin", asin}, {"acos", acos},   {"atan", atan},
     {"atan2", atan2}, {"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}, {"exp", exp},     {"log", log},
     {"sqrt", sqrt},   {"abs", abs},   {"min", min},   {"max", max},   {"floor", floor}, {"hypot", hypot},
     {"pow", power},   {"erf", erf},   {"if", choose}});
// Longer symbols come before their prefixes.
constexpr auto comparisons = std::to_array<Symbol>(
    {{"<=", less_equal}, {">=", greater_equal}, {"==", equal}, {"!=", not_equal}, {"<", less}, {">", greater}});
constexpr auto sums = std::to_array<Symbol>({{"+", add}, {"-", subtract}});
constexpr auto products = std::to_array<Symbol>({{"*", multiply}, {"/", divide}});
constexpr auto conjunction = std::to_array<Symbol>({{"and", logical_and}});
constexpr auto disjunction = std::to_array<Symbol>({{"or", logical_or}});
constexpr auto other_words = std::to_array<std::string_view>({"pi", "e", "and", "or", "not"});

constexpr int max_nesting = 1000;
constexpr std::size_t max_length = 100'000;

std::optional<Operation> find(std::span<const Symbol> symbols, std::string_view text) {
  const auto found = std::ranges::find(symbols, text, &Symbol::text);
  return found != symbols.end() ? std::optional(found->operation) : std::nullopt;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Recursive descent, from the loosest operator to the tightest, emitting postfix code.
class Compiler {
 public:
  Compiler(std::string_view text, const Parameters& parameters) : text_(text), parameters_(parameters) {}

  std::vector<Instruction> compile() {
    if (text_.size() > max_length) fail_at(max_length, fmt::format("longer than {} characters", max_length));
    expression();
    if (peek() == ',') fail("unexpected ','; decimals are written with a point");
    if (peek() == ')') fail("this ')' closes nothing");
    if (position_ < text_.size()) fail("expected an operator, such as *");
    return std::move(code_);
  }

 private:
  void expression() { chain(disjunction, &Compiler::all_of); }
  void all_of() { chain(conjunction, &Compiler::negation); }

  void negation() {
    if (!accept("not")) {
      comparison();
      return;
    }
    nested(&Compiler::negation);
    emit(logical_not);
  }

  void comparison() {
    sum();
    if (const auto operation = accept(comparisons)) {
      sum();
      emit(*operation);
      if (accept(comparisons)) fail("comparisons do not chain; write a < b and b < c");
    }
  }

  void sum() { chain(sums, &Compiler::product); }
  void product() { chain(products, &Compiler::signed_factor); }

  void signed_factor() {
    if (const auto sign = accept(sums)) {
      nested(&Compiler::signed_factor);
      if (*sign == subtract) emit(negate);
      return;
    }
    operand();
    if (accept("^") || accept("**")) {
      nested(&Compiler::signed_factor);
      emit(power);
    }
  }

  void operand() {
    if (accept("(")) {
      nested(&Compiler::expression);
      if (!accept(")")) fail("expected ')'");
    } else if (is_digit(peek()) || peek() == '.') {
      number();
    } else if (is_name_character(peek())) {
      name();
    } else {
      fail("expected a number, a name or '('");
    }
  }

  void number() {
    const std::size_t begin = position_;
    const auto skip = [&](auto test) {
      while (position_ < text_.size() && test(text_[position_])) ++position_;
    };
    skip([](char c) { return is_digit(c) || c == '.'; });
    const std::string_view rest = text_.substr(position_);
    const std::size_t digit = rest.size() > 1 && (rest[1] == '+' || rest[1] == '-') ? 2 : 1;
    if (rest.size() > digit && std::string_view("eEdD").find(rest[0]) != std::string_view::npos &&
        is_digit(rest[digit])) {
      position_ += digit;
      skip(is_digit);
    }
    const std::string_view word = text_.substr(begin, position_ - begin);
    const auto value = parse_number(word);
    if (!value) fail_at(begin, fmt::format("'{}' is not a finite number", word));
    push({.constant = *value});
  }

  void name() {
    const std::size_t begin = position_;
    while (position_ < text_.size() && is_name_character(text_[position_])) ++position_;
    const std::string_view word = text_.substr(begin, position_ - begin);
    if (const auto function = find(functions, word)) {
      call(word, *function);
    } else if (const auto variable = find(variables, word)) {
      push({*variable});
    } else if (word == "pi" || word == "e") {
      push({.constant = word == "pi" ? std::numbers::pi : std::numbers::e});
    } else if (const auto parameter = parameters_.find(word); parameter != parameters_.end()) {
      push({.constant = parameter->second});
    } else {
      fail_at(begin, fmt::format("unknown name '{}'{}", word, suggestion(word, known_names())));
    }
  }

  void call(std::string_view word, Operation function) {
    const int count = operand_count(function);
    const std::string usage =
        fmt::format("{} takes {} argument{} in brackets", word, count, count == 1 ? "" : "s");
    for (int n = 0; n < count; ++n) {
      if (!accept(n == 0 ? "(" : ",")) fail(usage);
      nested(&Compiler::expression);
    }
    if (!accept(")")) fail(peek() == ',' ? usage : "expected ')'");
    emit(function);
  }

  void chain(std::span<const Symbol> operators, void (Compiler::*part)()) {
    (this->*part)();
    while (const auto operation = accept(operators)) {
      (this->*part)();
      emit(*operation);
    }
  }

  void nested(void (Compiler::*part)()) {
    if (++nesting_ > max_nesting) fail(fmt::format("nested more than {} deep", max_nesting));
    (this->*part)();
    --nesting_;
  }

  void push(Instruction instruction) {
    pending_.push_back({std::ssize(code_), instruction.operation == constant ? 0 : 1});
    code_.push_back(instruction);
  }

  /// Makes one operand of the last `count`. The code of the deepest moves to the front, so that a chain of any
  /// length needs little of the stack. Returns which that was.
  int combine(int count) {
    const auto operands = std::span(pending_).last(count);
    const auto deepest = std::ranges::max_element(operands, {}, &Operand::depth);
    const auto leading = static_cast<int>(deepest - operands.begin());
    const Count end = leading + 1 < count ? operands[leading + 1].begin : std::ssize(code_);
    Operand whole{operands[0].begin, deepest->depth};
    std::rotate(code_.begin() + whole.begin, code_.begin() + deepest->begin, code_.begin() + end);
    for (int n = 0; n < count; ++n) {
      if (n != leading)
        whole.depth = std::max(whole.depth, std::max(operands[n].depth, 1) + n + (n < leading ? 1 : 0));
    }
    if (whole.depth > formula_stack_size)
      fail(fmt::format("more than {} values are pending here", formula_stack_size));
    pending_.resize(pending_.size() - count);
    pending_.push_back(whole);
    return leading;
  }

  bool ends_with_twins() const {
    const auto first = code_.begin() + pending_[pending_.size() - 2].begin;
    const auto second = code_.begin() + pending_.back().begin;
    return std::equal(first, second, second, code_.end());
  }

  /// Folds operations on constants, so that a formula of parameters alone becomes one number.
  void emit(Operation operation) {
    if (operation == power && code_.back() == Instruction{.constant = 2}) {
      code_.pop_back();
      pending_.pop_back();
      operation = square;  // Exact on every device, and far cheaper than pow.
    }
    if (operation == multiply && ends_with_twins()) {
      code_.resize(pending_.back().begin);
      pending_.pop_back();
      operation = square;  // The same number, whose bounds are never negative.
    }
    const int count = operand_count(operation);
    const int leading = combine(count);
    code_.push_back({operation, static_cast<std::uint8_t>(leading)});
    const auto tail = std::span(code_).last(count + 1);
    if (std::ranges::all_of(tail.first(count), [](const Instruction& i) { return i.operation == constant; })) {
      const double value = FormulaCode{tail.data(), count + 1}({});
      code_.resize(code_.size() - count);
      code_.back() = {.constant = value};
      pending_.back().depth = 0;
    } else if (count == 2 && tail[1].operation == constant) {
      tail[1] = {operation, tail[2].leading, true, tail[1].constant};
      code_.pop_back();
    }
  }

  char peek() {
    while (position_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[position_])) != 0)
      ++position_;
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  bool accept(std::string_view symbol) {
    peek();
    const std::string_view rest = text_.substr(position_);
    if (!rest.starts_with(symbol)) return false;
    const bool runs_on = rest.size() > symbol.size() && is_name_character(rest[symbol.size()]);
    if (is_name_character(symbol.front()) && runs_on) return false;
    position_ += symbol.size();
    return true;
  }

  std::optional<Operation> accept(std::span<const Symbol> symbols) {
    for (const Symbol& symbol : symbols) {
      if (accept(symbol.text)) return symbol.operation;
    }
    return std::nullopt;
  }

  std::vector<std::string_view> known_names() const {
    std::vector<std::string_view> names{"x", "y", "z", "t", "pi", "e"};
    for (const auto& parameter : parameters_) names.emplace_back(parameter.first);
    for (const Symbol& function : functions) names.push_back(function.text);
    return names;
  }

  [[noreturn]] void fail(const std::string& problem) const { fail_at(position_, problem); }
  [[noreturn]] void fail_at(std::size_t position, const std::string& problem) const {
    throw InputError(fmt::format("in formula {}, column {}: {}", in_quotes(text_), position + 1, problem));
  }

  /// A value that awaits its operation: where its code begins, and how much of the stack that needs. A constant
  /// counts as none, so that it comes last.
  struct Operand {
    Count begin;
    int depth;
  };

  std::string_view text_;
  const Parameters& parameters_;
  std::size_t position_ = 0;
  int nesting_ = 0;
  std::vector<Operand> pending_;
  std::vector<Instruction> code_;
};

}  // namespace

Formula Formula::compile(std::string_view text, const Parameters& parameters) {
  Formula formula;
  formula.code_ = Compiler(text, parameters).compile();
  return formula;
}

bool Formula::is_reserved(std::string_view name) {
  return find(variables, name) || find(functions, name) || std::ranges::count(other_words, name) != 0;
}

bool Formula::uses(Operation variable) const {
  return std::ranges::find(code_, variable, &Instruction::operation) != code_.end();
}

}  // namespace graphsolve
