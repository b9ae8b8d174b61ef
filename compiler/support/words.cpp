#include "support/words.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <cctype>
#include <charconv>
#include <numeric>

namespace kiln::compiler {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string join(const Words& words, std::string_view separator) { return fmt::to_string(fmt::join(words, separator)); }

Words split(std::string_view text, char separator) {
  Words pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (std::string piece = trimmed(text.substr(start, end - start)); !piece.empty()) pieces.push_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::string trimmed(std::string_view text) { return boost::trim_copy(std::string(text)); }
std::string upper_case(const std::string& text) { return boost::to_upper_copy(text); }
std::string lower_case(const std::string& text) { return boost::to_lower_copy(text); }
bool contains_in_any_case(const std::string& text, const std::string& part) { return boost::icontains(text, part); }

bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::string> closest(std::string_view word, const Words& choices) {
  std::optional<std::string> best;
  std::size_t best_distance = std::min<std::size_t>(word.size() / 2, 3) + 1;
  for (const std::string& choice : choices) {
    const std::size_t distance = edit_distance(lower_case(std::string(word)), lower_case(choice));
    if (distance >= best_distance) continue;
    best = choice;
    best_distance = distance;
  }
  return best;
}

std::string unknown(std::string_view what, std::string_view word, const Words& choices) {
  const std::string problem = fmt::format("unknown {} \"{}\"", what, word);
  if (const auto meant = closest(word, choices)) return fmt::format("{}; did you mean \"{}\"?", problem, *meant);
  return problem + (choices.empty() ? "; there are none" : "; the choices are " + join(choices));
}

}  // namespace kiln::compiler
