#include "frontend/source.hpp"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include <regex>

#include "support/error.hpp"
#include "support/words.hpp"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

struct Directive {
  std::string name;
  std::string operand;     // its first token, or the whole of <file>
  std::size_t begin, end;  // in the text; the end is after the line feed
  bool follows_code;       // some token stands between it and the directive before

  bool opens() const { return name.starts_with("if"); }
  bool closes() const { return name == "endif"; }
  bool branches() const { return name.starts_with("el"); }
  bool is_pragma_once() const { return name == "pragma" && operand == "once"; }
};

struct Outline {
  std::vector<Directive> directives;
  bool ends_in_code = false;
};

Outline find_directives(const std::string& text) {
  clang::LangOptions language;
  language.LineComment = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  clang::Token token;
  const auto offset = [&] { return static_cast<std::size_t>(lexer.getBufferLocation() - text.data()); };
  const auto spelling = [&] { return text.substr(offset() - token.getLength(), token.getLength()); };

  Outline outline;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isNot(clang::tok::hash) || !token.isAtStartOfLine()) {
      outline.ends_in_code = true;
      continue;
    }
    const std::size_t begin = offset() - token.getLength();
    Words words;
    lexer.setParsingPreprocessorDirective(true);
    for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eod); lexer.LexFromRawLexer(token)) {
      const bool in_brackets = words.size() == 2 && words[1].starts_with('<') && !words[1].ends_with('>');
      (in_brackets ? words[1] : words.emplace_back()) += spelling();
    }
    words.resize(2);
    outline.directives.push_back({words[0], words[1], begin, offset(), std::exchange(outline.ends_in_code, false)});
  }
  return outline;
}

// The macro of an #ifndef and #define that enclose the whole file; empty if there is none.
std::string include_guard(const Outline& outline) {
  const std::vector<Directive>& all = outline.directives;
  if (all.size() < 3 || all[0].follows_code || outline.ends_in_code) return {};
  if (all[0].name != "ifndef" || all[1].name != "define" || all[0].operand != all[1].operand) return {};
  int depth = 0;
  for (const Directive& directive : all) {
    depth += directive.opens() - directive.closes();
    if ((depth == 0) != (&directive == &all.back()) || (depth == 1 && directive.branches())) return {};
  }
  return all[0].operand;
}

class Inliner {
 public:
  explicit Inliner(const std::vector<Path>& folders) : folders_(folders) {}

  // `certain` says that every compiler reaches this point, whatever its macros.
  void add_file(const Path& file, bool certain) {
    const std::string text = read_text(file) + '\n';
    const std::string name = short_name(file);
    if (guards_.contains(name)) return;
    // A guarded file that includes itself is empty the second time, so only unguarded recursion meets this error.
    if (std::ranges::count(open_files_, name) == 2) return fail(name + " includes itself");

    const Outline outline = find_directives(text);
    const bool once = std::ranges::any_of(outline.directives, &Directive::is_pragma_once);
    const std::string guard = once ? "KILN_ONCE_" + llvm::toHex(name) : include_guard(outline);
    if (certain && !guard.empty()) guards_[name] = guard;
    if (once) source.text += fmt::format("#ifndef {0}\n#define {0}\n", guard);
    open_files_.push_back(name);
    add_text(file, text, outline, certain ? (once || guard.empty() ? 0 : 1) : -1);
    open_files_.pop_back();
    if (once) source.text += "#endif\n";
    if (source.text.size() > max_text_size) {
      throw Error("{} takes the source past the limit of {} MiB", file.string(), max_text_size >> 20);
    }
  }

  Source source;

 private:
  // Every compiler reaches the directives that lie within `certain_depth` conditions.
  void add_text(const Path& file, const std::string& text, const Outline& outline, int certain_depth) {
    std::size_t copied = 0, line = 1;
    const auto skip_to = [&](std::size_t end) {
      line += std::count(text.begin() + copied, text.begin() + end, '\n');
      const std::size_t start = std::exchange(copied, end);
      return std::string_view(text).substr(start, end - start);
    };
    const std::string name = string_literal(short_name(file));
    const auto mark_line = [&] { source.text += fmt::format("#line {} {}\n", line, name); };

    mark_line();
    int depth = 0;
    bool has_included = false;
    for (const Directive& directive : outline.directives) {
      depth += directive.opens() - directive.closes();
      if (directive.name == "undef") {
        std::erase_if(guards_, [&](const auto& guard) { return guard.second == directive.operand; });
      } else if (directive.name == "include" || directive.is_pragma_once()) {
        source.text += skip_to(directive.begin);
        if (directive.name == "include") include(file, directive.operand, depth <= certain_depth);
        skip_to(directive.end);
        mark_line();
        has_included = true;
      } else if (has_included && (directive.branches() || directive.closes())) {
        // A compiler skips the #line directives of a branch that it does not take.
        source.text += skip_to(directive.end);
        mark_line();
      }
    }
    source.text += skip_to(text.size());
  }

  void include(const Path& from, const std::string& operand, bool certain) {
    if (operand.size() < 2 || !(operand.starts_with('"') || operand.starts_with('<'))) {
      return fail("an #include must name its file, and not a macro");
    }
    const Path name = operand.substr(1, operand.size() - 2);
    std::vector<Path> folders = folders_;
    folders.insert(operand.starts_with('"') ? folders.begin() : folders.end(), from.parent_path());
    for (const Path& folder : folders) {
      if (fs::is_regular_file(folder / name)) return add_file(folder / name, certain);
    }
    fail(fmt::format("cannot find {}; -I adds a folder", name.string()));
  }

  void fail(const std::string& problem) { source.text += "#error " + string_literal(problem) + '\n'; }

  // Only plain characters, which every compiler prints back as they are.
  std::string short_name(const Path& file) {
    std::string plain = file.filename();
    std::ranges::replace_if(plain, [](char letter) { return !llvm::isAlnum(letter) && letter != '.'; }, '_');
    for (std::string name = plain;; name.insert(0, "_")) {
      if (fs::equivalent(source.files.emplace(name, file).first->second, file)) return name;
    }
  }

  const std::vector<Path>& folders_;
  std::map<std::string, std::string> guards_;  // of the files that every compiler has read by now
  Words open_files_;
};

}  // namespace

std::string string_literal(std::string_view bytes) {
  static const std::regex question_mark("[?]");  // two could start a trigraph
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(bytes);
  return '"' + std::regex_replace(escaped, question_mark, "\\?") + '"';
}

std::string Source::locate(const std::string& messages) const {
  std::string located;
  for (const llvm::StringRef line : llvm::split(messages, '\n')) {
    const auto [name, rest] = line.split(':');
    const auto file = files.find(name.str());
    located += (file == files.end() ? line.str() : file->second.string() + ':' + rest.str()) + '\n';
  }
  return located;
}

Source read_source(const Path& file, const std::vector<Path>& folders) {
  Inliner inliner(folders);
  inliner.add_file(file, true);
  return std::move(inliner.source);
}

}  // namespace kiln::compiler
