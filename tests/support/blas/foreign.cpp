#include "foreign.hpp"

#include <dlfcn.h>

#include <cstring>
#include <filesystem>

namespace kiln::test {
namespace {

std::unique_ptr<Library> open_interface(const std::string& interface, SharedLibrary library, const Device& device) {
  return interface.starts_with("clblas") ? open_opencl_interface(interface, library, device)
                                         : open_host_interface(interface, library);
}

bool is_kiln(const SharedLibrary& library) { return library.symbol("kiln_last_error") != nullptr; }

}  // namespace

std::optional<SharedLibrary> SharedLibrary::open(const std::string& file) {
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  return handle ? std::optional(SharedLibrary(handle)) : std::nullopt;
}

void* SharedLibrary::symbol(const std::string& name) const { return dlsym(handle_, name.c_str()); }

ffi_type* Arguments::type_of(kiln_dtype dtype) {
  switch (dtype) {
    case KILN_F32: return &ffi_type_float;
    case KILN_F64: return &ffi_type_double;
    case KILN_C32: return &ffi_type_complex_float;
    case KILN_C64: return &ffi_type_complex_double;
    case KILN_U32: return &ffi_type_uint32;
    case KILN_U64: return &ffi_type_uint64;
    default: return &ffi_type_uint16;
  }
}

void Arguments::add(ffi_type* type, void* value) {
  types_.push_back(type);
  values_.push_back(value);
}

void* Arguments::keep_bytes(const void* bytes, std::size_t size) {
  const auto* first = static_cast<const std::byte*>(bytes);
  return storage_.emplace_back(first, first + size).data();
}

void* Arguments::keep_numbers(kiln_dtype dtype, const std::vector<Number>& values) {
  const std::size_t size = about(dtype).bytes;
  std::vector<std::byte>& bytes = storage_.emplace_back(values.size() * size);
  for (std::size_t i = 0; i < values.size(); ++i) store(dtype, values[i], &bytes[i * size]);
  return bytes.data();
}

void Arguments::returns(kiln_dtype result, void* destination) {
  result_ = result;
  destination_ = destination;
}

void Arguments::prepare(void* function, bool has_status) {
  function_ = function;
  has_status_ = has_status;
  ffi_type* result = destination_ ? type_of(result_) : has_status ? &ffi_type_sint : &ffi_type_void;
  if (ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, types_.size(), result, types_.data()) != FFI_OK) {
    throw std::runtime_error("libffi refuses the signature");
  }
}

int Arguments::call() {
  std::array<ffi_sarg, 2> result{};
  ffi_call(&interface_, FFI_FN(function_), result.data(), values_.data());
  if (destination_) std::memcpy(destination_, result.data(), about(result_).bytes);
  return has_status_ ? static_cast<int>(result[0]) : 0;
}

bool Foreign::adapt(Case& c) const {
  // As in reference BLAS, these routines see an empty vector unless the increment is positive.
  using enum Operation;
  const Operation op = c.routine->operation;
  if (op == scal || op == scal_real || op == asum || op == sum || op == find) {
    for (Index& inc : c.inc.values) inc = std::max<Index>(1, std::abs(inc));
  }
  c.index_bits = 32;
  c.workspace = -1;
  return library_.symbol(symbol_name(c)) != nullptr;
}

Call Foreign::bind(const Case& c, const Buffers& buffers, kiln_order order) {
  const auto arguments = std::make_shared<Arguments>();
  const std::vector<Operand> operands = operands_of(c);
  const Site site = {c, operands, buffers, order, *arguments};
  Case fields = c;
  std::size_t next_operand = 0;
  begin(site);
  for (const Parameter& parameter : c.routine->parameters) {
    switch (parameter.kind) {
      case Parameter::flag: add_flag(site, parameter, flag_field(fields, parameter)); break;
      case Parameter::size:
        for (const Index* size : size_fields(fields, parameter)) add_integer(site, *size);
        break;
      case Parameter::scalar:
        add_scalar(site, parameter, parameter.real ? about(c.dtype).real : c.dtype,
                   parameter.name == "alpha" ? c.alpha : c.beta);
        break;
      case Parameter::operand: add_operand(site, next_operand++); break;
    }
  }
  end(site);
  used_.insert(symbol_name(c));
  arguments->prepare(library_.symbol(symbol_name(c)), has_status());
  return [arguments] { return arguments->call(); };
}

std::string Foreign::capitalised(const Case& c) {
  std::string name = c.name();
  char& letter = name[c.routine->operation == Operation::find ? 1 : 0];
  letter = static_cast<char>(std::toupper(letter));
  return name;
}

int Foreign::cblas_code(const Parameter& flag, char letter) {
  if (flag.name == "uplo") return letter == 'U' ? 121 : 122;
  if (flag.name == "diag") return letter == 'N' ? 131 : 132;
  if (flag.name == "side") return letter == 'L' ? 141 : 142;
  if (flag.name == "mode") return letter == 'X' ? 151 : 152;
  return letter == 'N' ? 111 : letter == 'T' ? 112 : 113;
}

std::byte* Foreign::address(const Site& site, std::size_t operand) {
  return as_bytes(site.buffers[operand]) + site.operands[operand].offset * about(site.operands[operand].dtype).bytes;
}

void Foreign::add_addressed(const Site& site, std::size_t operand) {
  const Operand& o = site.operands[operand];
  site.arguments.add_pointer(address(site, operand));
  if (o.kind == Operand::vector) add_integer(site, o.inc);
  if (o.kind == Operand::matrix && !(o.flags & KILN_PACKED)) add_integer(site, o.ld);
}

std::unique_ptr<Library> open_kiln(const std::string& interface, const Device& device, const std::string& pack) {
  if (interface == "native") return std::make_unique<Native>(device, pack);
  static const std::map<std::string, std::string> files = {{"clblast", "libclblast.so.1"},
                                                           {"clblas", "libclBLAS.so.2"},
                                                           {"cblas", "libblas.so.3"},
                                                           {"fortran", "libblas.so.3"}};
  if (!files.contains(interface)) throw std::invalid_argument("no interface is called " + interface);
  if (!pack.empty()) setenv("KILN_PACK_PATH", pack.c_str(), 1);
  setenv("KILN_DEVICE", device.name().c_str(), 1);
  // By its full path, since the system's library has the same name.
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const auto library = SharedLibrary::open(prefix / "lib/kiln/compat" / files.at(interface));
  if (!library) throw std::runtime_error(dlerror());
  if (!is_kiln(*library)) throw std::runtime_error(files.at(interface) + " is not Kiln's");
  return open_interface(interface, *library, device);
}

std::unique_ptr<Library> open_peer(const std::string& interface, const Device& device, const std::string& file) {
  const auto library = SharedLibrary::open(file);
  if (library && is_kiln(*library)) throw std::runtime_error(file + " is Kiln's drop-in, not the peer");
  return library ? open_interface(interface, *library, device) : nullptr;
}

}  // namespace kiln::test
