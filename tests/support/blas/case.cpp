#include "case.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>
#include <stdexcept>

namespace kiln::test {
namespace {

const std::vector<std::string> data_names = split("uniform positive wide integers identity special peak steady", ' ');
const std::vector<std::string> order_names = split("plain twice held unordered", ' ');

// Calls `visit` with each option's name and its member of Case.
template <class Visit>
void for_each_option(const Visit& visit) {
  visit("row", &Case::row_major);
  visit("alpha", &Case::alpha);
  visit("beta", &Case::beta);
  visit("batch", &Case::batch);
  visit("vary", &Case::vary);
  visit("base", &Case::base);
  visit("bits", &Case::index_bits);
  visit("offset", &Case::offset);
  visit("pad", &Case::pad);
  visit("inc", &Case::inc);
  visit("gap", &Case::gap);
  visit("tail", &Case::tail);
  visit("data", &Case::data);
  visit("scale", &Case::scale);
  visit("workspace", &Case::workspace);
  visit("own", &Case::own);
  visit("order", &Case::order);
  visit("rival", &Case::rival);
  visit("status", &Case::status);
  visit("gives", &Case::gives);
  visit("seed", &Case::seed);
}

std::string show(Index value) { return std::to_string(value); }
std::string show(Number value) { return to_text(value); }
std::string show(Data value) { return data_names[static_cast<int>(value)]; }
std::string show(Order value) { return order_names[static_cast<int>(value)]; }

std::string show(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

template <class T>
std::string join(const std::vector<T>& values, char separator) {
  std::string text;
  for (const T& value : values) text += (text.empty() ? "" : std::string(1, separator)) + show(value);
  return text;
}

std::string show(const PerOperand& list) { return join(list.values, '/'); }
std::string show(const std::vector<double>& list) { return join(list, '/'); }

template <class T>
std::vector<T> read_list(const std::string& text, char separator = '/') {
  std::vector<T> values;
  for (const std::string& word : split(text, separator)) {
    const char* end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, values.emplace_back());
    if (error != std::errc() || stop != end) throw std::invalid_argument("\"" + word + "\" is not a number");
  }
  if (values.empty()) throw std::invalid_argument("a number is missing");
  return values;
}

int read_name(const std::string& text, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) throw std::invalid_argument("\"" + text + "\" is not one of the choices");
  return static_cast<int>(found - names.begin());
}

void read(const std::string& text, Index& value) { value = read_list<Index>(text).front(); }
void read(const std::string& text, PerOperand& list) { list.values = read_list<Index>(text); }
void read(const std::string& text, std::vector<double>& list) { list = read_list<double>(text); }
void read(const std::string& text, Data& value) { value = static_cast<Data>(read_name(text, data_names)); }
void read(const std::string& text, Order& value) { value = static_cast<Order>(read_name(text, order_names)); }

void read(const std::string& text, Number& value) {
  const auto parts = read_list<double>(text);
  value = {parts[0], parts.size() > 1 ? parts[1] : 0};
}

Case named(const std::string& name) {
  for (const Routine& routine : routines()) {
    for (const kiln_dtype dtype : routine.dtype_list()) {
      if (routine.name(dtype) == name) return {&routine, dtype};
    }
  }
  throw std::invalid_argument("no routine is called " + name);
}

void read_flags(const std::string& letters, Case& c) {
  std::size_t next = 0;
  for (const Parameter& parameter : c.routine->parameters) {
    if (parameter.kind != Parameter::flag || next == letters.size()) continue;
    const std::string choices = flag_choices(c, parameter);
    if (choices.find(letters[next]) == std::string::npos) {
      throw std::invalid_argument(parameter.name + " must be one of " + choices);
    }
    flag_field(c, parameter) = letters[next++];
  }
  if (next < letters.size()) throw std::invalid_argument("there are too many flags");
}

// The last size repeats, so that one number gives a square problem.
void read_sizes(const std::string& text, Case& c) {
  const auto sizes = read_list<Index>(text, 'x');
  std::size_t next = 0;
  for (const Parameter& parameter : c.routine->parameters) {
    if (parameter.kind != Parameter::size) continue;
    for (Index* field : size_fields(c, parameter)) *field = sizes[std::min(next++, sizes.size() - 1)];
  }
  if (next < sizes.size()) throw std::invalid_argument("there are too many sizes");
}

void read_option(const std::string& text, Case& c) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const std::string value = equals == std::string::npos ? "1" : text.substr(equals + 1);
  const Parameter* operand = c.routine->find(name);
  bool known = operand != nullptr && operand->kind == Parameter::operand;
  if (known) c.contents[name[0]] = read_list<double>(value);
  for_each_option([&](const char* option, auto member) {
    if (name != option) return;
    read(value, c.*member);
    known = true;
  });
  if (!known) throw std::invalid_argument("there is no option " + name);
}

Case read_case(const std::string& text) {
  const auto options = split(text, ',');
  const auto head = split(options.empty() ? "" : options[0], ':');
  Case c = named(head.empty() ? "" : head[0]);
  for (std::size_t i = 1; i < head.size(); ++i) {
    if (std::isalpha(static_cast<unsigned char>(head[i][0]))) {
      read_flags(head[i], c);
    } else {
      read_sizes(head[i], c);
    }
  }
  for (std::size_t i = 1; i < options.size(); ++i) read_option(options[i], c);
  if (c.batch != 1 && c.routine->batching == Batching::none) c.routine = named(c.name() + "StridedBatched").routine;
  c.alpha = rounded(about(c.dtype).compute, c.alpha);
  c.beta = rounded(about(c.dtype).compute, c.beta);
  return c;
}

}  // namespace

Number Case::alpha_of(Index item) const { return vary ? alpha * std::array{1., -2., 0.}[item % 3] : alpha; }
Number Case::beta_of(Index item) const { return vary ? beta * std::array{1., 0., -1., 2.}[item % 4] : beta; }

char& flag_field(Case& c, const Parameter& parameter) {
  static const std::map<std::string, char Case::*> members = {{"side", &Case::side},     {"uplo", &Case::uplo},
                                                              {"transa", &Case::transa}, {"transb", &Case::transb},
                                                              {"diag", &Case::diag},     {"mode", &Case::mode}};
  return c.*members.at(parameter.name);
}

std::vector<Index*> size_fields(Case& c, const Parameter& parameter) {
  static const std::map<std::string, Index Case::*> members = {
      {"m", &Case::m}, {"n", &Case::n}, {"k", &Case::k}, {"kl", &Case::kl}, {"ku", &Case::ku}};
  if (parameter.name != "window") return {&(c.*members.at(parameter.name))};
  std::vector<Index*> fields = {&c.window.channels};
  for (Index* pair : {c.window.image, c.window.kernel, c.window.padding, c.window.stride, c.window.dilation}) {
    fields.push_back(pair);
    fields.push_back(pair + 1);
  }
  return fields;
}

std::string flag_choices(const Case& c, const Parameter& parameter) {
  if (parameter.name == "side") return "LR";
  if (parameter.name == "uplo") return "LU";
  if (parameter.name == "diag") return "NU";
  if (parameter.name == "mode") return "XF";
  if (c.routine->flags & KILN_HERMITIAN) return "NC";
  return c.routine->flags & KILN_SYMMETRIC && is_complex(c.dtype) ? "NT" : "NTC";
}

std::string to_text(Number value) { return show(value.real()) + (value.imag() == 0 ? "" : "/" + show(value.imag())); }

std::string to_text(const Case& c) {
  Case copy = c;
  std::string flags;
  std::vector<Index> sizes;
  for (const Parameter& parameter : c.routine->parameters) {
    if (parameter.kind == Parameter::flag) flags += flag_field(copy, parameter);
    if (parameter.kind != Parameter::size) continue;
    for (const Index* field : size_fields(copy, parameter)) sizes.push_back(*field);
  }
  std::string text = c.name() + (flags.empty() ? "" : ":" + flags) + (sizes.empty() ? "" : ":" + join(sizes, 'x'));
  const Case defaults;
  for_each_option([&](const std::string& option, auto member) {
    if (c.*member != defaults.*member) text += "," + option + "=" + show(c.*member);
  });
  for (const auto& [operand, parts] : c.contents) text += std::string{',', operand, '='} + join(parts, '/');
  return text;
}

Case parse_case(const std::string& text) {
  try {
    return read_case(text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument("in the case " + text + ": " + error.what());
  }
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

}  // namespace kiln::test
