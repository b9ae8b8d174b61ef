#include "manifest/manifest.hpp"

#include <toml++/toml.h>

#include <utility>

#include "support/error.hpp"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t smallest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t largest_32 = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t longest_list = 1024;

std::string place_of(const toml::source_region& region) {
  return fmt::format("{}:{}", region.path ? *region.path : "", region.begin.line);
}

toml::table parse(const Path& file) try {
  const std::string text = read_text(file);
  // toml++ recurses for each part of a dotted key, with no limit.
  for (const std::string& line : split(text, '\n')) {
    if (std::cmp_greater(std::ranges::count(line, '.'), longest_list))
      throw Error("{}: a line has over {} dots", file.string(), longest_list);
  }
  return toml::parse(text, file.string());
} catch (const toml::parse_error& failure) {
  throw Error("{}: {}", place_of(failure.source()), failure.description());
}

// A TOML value with its key, which turns every wrong type into an error that names the line.
class Field {
 public:
  Field(std::string key, const toml::node& node) : name(std::move(key)), node_(&node) {}

  std::string name;

  std::string place() const { return place_of(node_->source()); }
  Error error(std::string_view problem) const { return Error("{}: {}", place(), problem); }
  bool is_table() const { return node_->is_table(); }
  bool is_integer() const { return node_->is_integer(); }

  std::string text() const {
    if (!node_->is_string()) throw error(name + " must be text in quotes");
    return node_->as_string()->get();
  }

  // Words become parts of macros and of file names.
  std::string word() const {
    if (!is_word(text())) throw error(fmt::format("\"{}\" must be letters, digits and underscores", text()));
    return text();
  }

  std::string one_of(const Words& choices) const {
    if (!contains(choices, text())) throw error(unknown(name, text(), choices));
    return text();
  }

  std::int64_t integer(std::int64_t min = smallest, std::int64_t max = largest) const {
    if (!is_integer()) throw error(name + " must be a whole number");
    const std::int64_t value = node_->as_integer()->get();
    if (value < min || value > max) throw error(fmt::format("{} must be from {} to {}", name, min, max));
    return value;
  }

  // A lone value counts as a list of one.
  std::vector<Field> items() const {
    if (!node_->is_array()) return {*this};
    std::vector<Field> fields;
    for (const toml::node& item : *node_->as_array()) fields.emplace_back(name, item);
    return fields;
  }

  std::vector<Field> choices() const {
    std::vector<Field> fields = items();
    if (fields.empty() || fields.size() > longest_list) {
      throw error(fmt::format("{} must have from 1 to {} values", name, longest_list));
    }
    return fields;
  }

  // In the order of the file.
  std::vector<Field> entries() const {
    if (!is_table()) throw error(name + " must be a table");
    if (node_->as_table()->size() > longest_list)
      throw error(fmt::format("a table may have {} keys at most", longest_list));
    std::vector<Field> fields;
    for (const auto& [key, value] : *node_->as_table()) fields.emplace_back(std::string(key.str()), value);
    std::ranges::sort(fields, [](auto& a, auto& b) { return a.node_->source().begin < b.node_->source().begin; });
    for (const Field& field : fields) {
      if (is_word(field.name) && !std::isdigit(field.name.front())) continue;
      throw field.error(fmt::format("the key \"{}\" must be a C identifier", field.name));
    }
    return fields;
  }

  std::vector<Field> entries(const Words& keys) const {
    std::vector<Field> fields = entries();
    for (const Field& field : fields) {
      if (!contains(keys, field.name)) throw field.error(unknown("key", field.name, keys));
    }
    return fields;
  }

 private:
  const toml::node* node_;
};

const Words device_types{"cpu", "gpu"};

Words read_words(const Field& field) {
  Words words;
  for (const Field& item : field.choices()) {
    if (contains(words, item.word())) throw item.error(fmt::format("{} lists \"{}\" twice", field.name, item.word()));
    words.push_back(item.word());
  }
  return words;
}

Clause read_clause(const Field& field) {
  Clause clause{field.name, {}, field.place()};
  if (field.is_table()) {
    Condition& range = clause.alternatives.emplace_back(Condition{field.name});
    for (const Field& bound : field.entries({"min", "max"}))
      (bound.name == "min" ? range.min : range.max) = bound.integer();
    if (range.min > range.max) throw field.error(field.name + " has a min above its max");
  } else if (field.choices().front().is_integer()) {
    for (const Field& size : field.items())
      clause.alternatives.push_back({field.name, "", size.integer(), size.integer()});
  } else {
    for (const std::string& value : read_words(field)) clause.alternatives.push_back({field.name, value});
  }
  return clause;
}

// The rules of a manifest are about its own pattern; those of a table, where `own_pattern` is empty, name theirs.
std::vector<WrittenRule> read_rules(const Field& list, const std::string& own_pattern) {
  Words keys{"when", "parameters"};
  if (own_pattern.empty()) keys.emplace_back("pattern");
  std::vector<WrittenRule> rules;
  for (const Field& item : list.items()) {
    WrittenRule& rule = rules.emplace_back(WrittenRule{.pattern = own_pattern, .place = item.place()});
    for (const Field& field : item.entries(keys)) {
      if (field.name == "pattern") {
        rule.pattern = field.text();
        rule.place = field.place();
      } else if (field.name == "when") {
        for (const Field& clause : field.entries()) rule.when.push_back(read_clause(clause));
      } else {
        for (const Field& value : field.entries())
          rule.parameters.push_back({value.name, value.integer(), value.place()});
      }
    }
    if (rule.pattern.empty()) throw item.error("the rule names no pattern");
  }
  return rules;
}

Formula read_formula(const Field& field) { return field.is_integer() ? std::to_string(field.integer()) : field.text(); }

void read_shapes(const Field& classes, Tuning& tuning) {
  for (const Field& shape_class : classes.entries()) {
    for (const Field& item : shape_class.choices()) {
      Shape& shape = tuning.shapes.emplace_back(Shape{shape_class.name, classes.name == "gpu_shapes"});
      for (const Field& fact : item.entries()) {
        if (fact.is_integer()) shape.sizes[fact.name] = fact.integer(1);
        if (!fact.is_integer()) shape.axes[fact.name] = fact.word();
      }
    }
  }
}

Tuning read_tuning(const Field& table) {
  Tuning tuning;
  for (const Field& field :
       table.entries({"shapes", "gpu_shapes", "derived", "work", "unit", "uses", "kernel", "global", "arguments"})) {
    if (field.name.ends_with("shapes")) read_shapes(field, tuning);
    if (field.name == "work") tuning.work = read_formula(field);
    if (field.name == "unit") tuning.unit = field.text();
    if (field.name == "uses") tuning.uses = read_words(field);
    if (field.name == "kernel") tuning.launch.kernel = field.word();
    if (field.name == "global") {
      for (const Field& size : field.choices()) tuning.launch.global.push_back(read_formula(size));
      if (tuning.launch.global.size() > 3) throw field.error("global has at most three sizes");
    }
    if (field.name == "derived" || field.name == "arguments") {
      auto& formulas = field.name == "derived" ? tuning.derived : tuning.launch.arguments;
      for (const Field& entry : field.entries()) formulas[entry.name] = read_formula(entry);
    }
  }
  if (tuning.shapes.empty()) throw table.error("[tune] needs shapes");
  if (tuning.launch.kernel.empty() != tuning.launch.global.empty()) throw table.error("kernel and global go together");
  return tuning;
}

void read_pattern_field(const Field& field, Pattern& pattern) {
  if (field.name == "family") pattern.family = field.word();
  if (field.name == "contract") pattern.contract = field.integer(0, largest_32);
  if (field.name == "facts") pattern.facts = read_words(field);
  if (field.name == "rule") pattern.rules = read_rules(field, pattern.name);
  if (field.name == "tune") pattern.tuning = read_tuning(field);
  if (field.name == "source") {
    pattern.source = pattern.file.parent_path() / field.text();
    std::error_code ignored;
    if (!fs::is_regular_file(pattern.source, ignored)) throw field.error("there is no file " + pattern.source.string());
  }
  if (field.name == "fallback") {
    pattern.fallback.clear();
    for (const Field& type : field.items()) pattern.fallback.push_back(type.one_of(device_types));
  }
  if (field.name == "axes") {
    for (const Field& axis : field.entries()) pattern.axes.push_back({axis.name, read_words(axis)});
  }
  if (field.name == "parameters") {
    for (const Field& entry : field.entries()) {
      Parameter& parameter = pattern.parameters.emplace_back(Parameter{entry.name});
      for (const Field& value : entry.choices()) parameter.values.push_back(value.integer());
    }
  }
}

void read_table_field(const Field& field, Table& table) {
  if (field.name == "tuned_on") table.tuned_on = field.text();
  if (field.name == "rule") {
    const std::vector<WrittenRule> own = read_rules(field, "");
    table.rules.insert(table.rules.begin(), own.begin(), own.end());
  }
  if (field.name == "match") {
    for (const Field& entry : field.entries({"type", "vendor", "architecture", "vector_bytes", "local_memory"})) {
      if (entry.name == "type") table.match.device_type = entry.one_of(device_types);
      if (entry.name == "vendor") table.match.vendor = entry.text();
      if (entry.name == "architecture") table.match.architecture = entry.word();
      if (entry.name == "local_memory") table.match.local_memory = entry.integer(0);
      if (entry.name == "vector_bytes") table.match.vector_bytes = entry.integer(0, largest_32);
    }
  }
  if (field.name == "limits") {
    for (const Field& entry : field.entries({"local_memory", "max_work_group", "vector_bytes"})) {
      if (entry.name == "local_memory") table.limits.local_memory = entry.integer(1, largest_32);
      if (entry.name == "max_work_group") table.limits.max_work_group = entry.integer(1, largest_32);
      if (entry.name == "vector_bytes") table.limits.vector_bytes = entry.integer(1, largest_32);
    }
  }
}

Path inherited_file(const Field& field, const Path& file, const Path& tables) {
  for (const Path& folder : {file.parent_path(), tables}) {
    Path parent = folder / (field.word() + ".toml");
    std::error_code ignored;
    if (fs::exists(parent, ignored) && !fs::equivalent(parent, file)) return parent;
  }
  Words names;
  for (const Path& table : files_under(tables, ".toml")) names.push_back(table.stem());
  std::erase(names, field.word());
  throw field.error(unknown("table", field.word(), names));
}

Table read_table(const Path& file, const Path& tables, int depth) {
  constexpr int deepest = 16;
  const toml::table document = parse(file);
  const std::vector<Field> fields = Field("", document).entries({"inherit", "tuned_on", "match", "limits", "rule"});
  Table table{.limits = {.local_memory = 32768, .max_work_group = 256, .vector_bytes = 16}};
  if (const Field* inherit = find_named(fields, "inherit")) {
    if (depth == deepest) throw inherit->error(fmt::format("tables inherit in a circle, or over {} deep", deepest));
    table = read_table(inherited_file(*inherit, file, tables), tables, depth + 1);
  }
  table.name = file.stem();
  table.files.push_back(file);
  table.has_own_match = find_named(fields, "match") != nullptr;
  for (const Field& field : fields) read_table_field(field, table);
  if (table.match.device_type.empty()) {
    throw Error("{}: a table needs inherit = \"gpu\" or \"cpu\", or a type under [match]", file.string());
  }
  return table;
}

}  // namespace

std::string pattern_name(const Path& manifest) {
  return fs::absolute(manifest).lexically_normal().parent_path().filename() / manifest.stem();
}

Pattern read_pattern(const Path& file) {
  if (lower_case(file.extension()) != ".toml") {
    return {.name = file.stem(), .family = file.stem(), .file = file, .source = file};
  }
  Pattern pattern{.name = pattern_name(file), .file = file};
  const toml::table document = parse(file);
  const Words keys{"family", "contract", "source", "fallback", "facts", "axes", "parameters", "rule", "tune"};
  for (const Field& field : Field("", document).entries(keys)) read_pattern_field(field, pattern);
  if (pattern.family.empty() || pattern.source.empty()) {
    throw Error("{}: a manifest needs a family and a source", file.string());
  }
  return pattern;
}

Table read_table(const Path& file, const Path& tables) { return read_table(file, tables, 0); }

}  // namespace kiln::compiler
