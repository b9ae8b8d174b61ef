#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::compiler {

using Words = std::vector<std::string>;

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

// An empty filter keeps everything.
inline bool allows(const Words& kept, const std::string& word) { return kept.empty() || contains(kept, word); }

template <class Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (!contains(values, value)) values.push_back(value);
}

// The item whose `name` member is `name`, or null.
template <class Items>
auto* find_named(Items& items, std::string_view name) {
  const auto found = std::find_if(items.begin(), items.end(), [&](const auto& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

template <class Items>
Words names_of(const Items& items) {
  Words names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

std::string join(const Words& words, std::string_view separator = ", ");
// Trims each piece, and drops the empty ones.
Words split(std::string_view text, char separator);
std::string trimmed(std::string_view text);
std::string upper_case(const std::string& text);
std::string lower_case(const std::string& text);
bool contains_in_any_case(const std::string& text, const std::string& part);
// Whether it is one or more ASCII letters, digits and underscores.
bool is_word(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);
// "1 variant", "2 variants"
std::string counted(std::size_t count, std::string_view noun);

// The choice that `word` is probably a misspelling of.
std::optional<std::string> closest(std::string_view word, const Words& choices);
// `unknown key "famly"; did you mean "family"?`, or the list of choices when none is close.
std::string unknown(std::string_view what, std::string_view word, const Words& choices);

}  // namespace kiln::compiler
