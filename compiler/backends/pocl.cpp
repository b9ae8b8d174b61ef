#include "backends/pocl.hpp"

#include <dlfcn.h>

#include <map>

#include "format/search.hpp"
#include "support/cache.hpp"
#include "support/error.hpp"

// The layout follows lib/CL/pocl_binary.c in PoCL's source.
namespace kiln::compiler::pocl {
namespace {

constexpr std::string_view magic("poclbin\0", 8);
constexpr std::uint32_t oldest_version = 9, newest_version = 11;
constexpr std::size_t folder_name_size = 41;
constexpr std::uint64_t has_program_variables = 2;

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Error("PoCL's binary is not laid out as its version number says");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <class Number>
  Number number() {
    Number value;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  std::string_view text() { return take(number<std::uint32_t>()); }
  std::size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
};

template <class Number>
std::string bytes_of(Number value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

using Files = std::map<std::string, std::string_view>;

Files read_files(std::string_view bytes) {
  Files files;
  for (Reader reader(bytes); reader.left() > 0;) {
    const std::string name(reader.text());
    files[name] = reader.text();
  }
  return files;
}

std::string write_files(const Files& files) {
  std::string bytes;
  for (const auto& [name, content] : files) {
    bytes.append(bytes_of<std::uint32_t>(name.size())).append(name);
    bytes.append(bytes_of<std::uint32_t>(content.size())).append(content);
  }
  return bytes;
}

// PoCL counts these entries, so the bitcode gives way to a file that it never opens.
std::string seal_root_entry(Reader& reader) {
  Files files = read_files(reader.take(reader.number<std::uint64_t>()));
  if (files.erase("/program.bc") > 0) files["/sealed"] = "";
  const std::string bytes = write_files(files);
  return bytes_of<std::uint64_t>(bytes.size()) + bytes;
}

// Without bitcode PoCL runs the function in the folder 0-0-0, which is meant for any work-group size. A kernel that
// requires a size is only launched with that one, so the faster function made for it can take that place.
std::string seal_kernel(Reader& reader, const std::map<std::string, std::string>& required_sizes) {
  constexpr std::size_t sizes_size = 2 * sizeof(std::uint64_t);
  const auto record_size = reader.number<std::uint64_t>(), files_size = reader.number<std::uint64_t>();
  const std::string_view description = reader.take(record_size - files_size - sizes_size);
  const Files files = read_files(reader.take(files_size));

  Reader fields(description);
  fields.number<std::uint32_t>();  // the size of the arguments' description
  const std::string name(fields.text());
  if (!required_sizes.contains(name)) throw Error("PoCL's binary has a kernel {}, which the source lacks", name);
  const auto function_in = [&](const std::string& folder) {
    return std::ranges::find_if(files, [&](const auto& file) {
      return file.first.ends_with(".so") && Path(file.first).parent_path().filename() == folder;
    });
  };
  const auto generic = function_in("0-0-0"), best = function_in(required_sizes.at(name));
  if (generic == files.end()) throw Error("PoCL made no machine code for kernel {}", name);

  const std::string kept = write_files({{generic->first, (best == files.end() ? generic : best)->second}});
  return bytes_of<std::uint64_t>(sizes_size + description.size() + kept.size()) + bytes_of<std::uint64_t>(kept.size()) +
         std::string(description) + kept;
}

// A group of one work-item gains nothing from a function of its own.
std::string size_folder(const format::KernelT& kernel) {
  const std::vector<std::uint32_t>& size = kernel.work_group;
  if (size.empty() || size[0] * size[1] * size[2] == 1) return "0-0-0";
  return fmt::format("{}-{}-{}", size[0], size[1], size[2]);
}

}  // namespace

std::string specialisation(const format::VariantT& variant) {
  Words sizes;
  for (const auto& kernel : variant.kernels) add_once(sizes, size_folder(*kernel));
  std::erase(sizes, "0-0-0");
  return "POCL_BINARY_SPECIALIZE_WG=" + join(sizes, ",");
}

std::string code_settings() {
  return join({environment("POCL_EXTRA_BUILD_FLAGS"), environment("POCL_KERNELLIB_NAME"),
               environment("POCL_WORK_GROUP_METHOD")});
}

std::optional<std::string> seal(std::string_view binary, const format::VariantT& variant) {
  if (!binary.starts_with(magic)) return std::nullopt;
  Reader reader(binary);
  reader.take(magic.size() + sizeof(std::uint64_t));  // and the device's hash
  const auto version = reader.number<std::uint32_t>();
  if (version < oldest_version || version > newest_version) return std::nullopt;
  const auto kernel_count = reader.number<std::uint32_t>();
  const auto flags = reader.number<std::uint64_t>();
  const auto root_entry_count = reader.number<std::uint32_t>();
  const std::string header(binary.substr(0, binary.size() - reader.left()));
  reader.take(folder_name_size);

  std::string body(reader.take(flags & has_program_variables ? sizeof(std::uint64_t) : 0));
  for (std::uint32_t i = 0; i < root_entry_count; ++i) body += seal_root_entry(reader);
  std::map<std::string, std::string> required_sizes;
  for (const auto& kernel : variant.kernels) required_sizes[kernel->name] = size_folder(*kernel);
  for (std::uint32_t i = 0; i < kernel_count; ++i) body += seal_kernel(reader, required_sizes);

  // PoCL unpacks into this folder of its cache and keeps the files that it finds there. Its own names use the letters
  // A to P, so no bitcode is ever found in this one.
  std::string folder = "ZZ/kiln-" + digest({header, body});
  folder.resize(folder_name_size);
  return header + folder + body;
}

void open_unpacked_functions() {
  const std::string cache = environment("POCL_CACHE_DIR");
  if (cache.empty()) return;
  for (const Path& function : files_under(cache, ".so")) {
    if (!dlopen(function.c_str(), RTLD_NOW)) throw Error("PoCL made machine code that does not load: {}", dlerror());
  }
}

}  // namespace kiln::compiler::pocl
