// Libraries with a classic interface. Their arguments come in the order of the routine table, and differ only in how
// each kind is passed, so one walk builds them all and libffi makes the call.
#pragma once

#include <ffi.h>

#include <deque>
#include <optional>

#include "library.hpp"

namespace kiln::test {

// A shared library. It stays loaded, because its threads and the driver's may outlive any handle.
class SharedLibrary {
 public:
  static std::optional<SharedLibrary> open(const std::string& file);
  // Null if it is not exported.
  void* symbol(const std::string& name) const;

  template <class... Parameters>
  int call(const std::string& name, Parameters... arguments) const {
    void* function = symbol(name);
    if (!function) throw std::runtime_error(name + " is not exported");
    return reinterpret_cast<int (*)(Parameters...)>(function)(arguments...);
  }

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  void* handle_;
};

// The arguments of one call of a C function.
class Arguments {
 public:
  void add_int(int value) { add(&ffi_type_sint, keep(value)); }
  void add_size(std::size_t value) { add(&ffi_type_uint64, keep(std::uint64_t{value})); }
  void add_pointer(const void* value) { add(&ffi_type_pointer, keep(value)); }
  void add_number(kiln_dtype dtype, Number value) { add(type_of(dtype), keep_numbers(dtype, {value})); }

  // Copies that live as long as the arguments.
  template <class T>
  void* keep(const T& value) {
    return keep_bytes(&value, sizeof value);
  }
  void* keep_bytes(const void* bytes, std::size_t size);
  void* keep_numbers(kiln_dtype dtype, const std::vector<Number>& values);

  // Ends the list. A function that returns a number of type `result` has it stored at `destination`, and any other
  // gives its status, if `has_status`.
  void returns(kiln_dtype result, void* destination);
  void prepare(void* function, bool has_status);
  int call();

 private:
  static ffi_type* type_of(kiln_dtype dtype);
  void add(ffi_type* type, void* value);

  std::deque<std::vector<std::byte>> storage_;
  std::vector<ffi_type*> types_;
  std::vector<void*> values_;
  ffi_cif interface_{};
  void* function_ = nullptr;
  bool has_status_ = false;
  kiln_dtype result_ = KILN_U32;
  void* destination_ = nullptr;
};

class Foreign : public Library {
 public:
  explicit Foreign(SharedLibrary library) : library_(library) {}

  bool adapt(Case& c) const override;
  Call bind(const Case& c, const Buffers& buffers, kiln_order order) override;
  std::set<std::string> symbols_used() const override { return used_; }

 protected:
  // What the hooks below may need to know about the call.
  struct Site {
    const Case& problem;
    const std::vector<Operand>& operands;
    const Buffers& buffers;
    kiln_order order;
    Arguments& arguments;
  };

  const SharedLibrary& library() const { return library_; }
  // The classic name with its dtype's letter in upper case: Sgemm, iSamax.
  static std::string capitalised(const Case& c);
  // The values of CBLAS's enumerators, which CLBlast shares.
  static int cblas_code(const Parameter& flag, char letter);
  // The address of an operand in memory that pointers reach.
  static std::byte* address(const Site& site, std::size_t operand);
  // Adds that address, and the leading dimension or increment.
  void add_addressed(const Site& site, std::size_t operand);

  virtual std::string symbol_name(const Case& c) const = 0;
  virtual bool has_status() const { return true; }
  virtual void begin(const Site& /*site*/) {}
  virtual void add_flag(const Site& site, const Parameter& flag, char letter) = 0;
  virtual void add_integer(const Site& site, Index value) = 0;
  virtual void add_scalar(const Site& site, const Parameter& scalar, kiln_dtype dtype, Number value) = 0;
  virtual void add_operand(const Site& site, std::size_t operand) = 0;
  virtual void end(const Site& /*site*/) {}

 private:
  SharedLibrary library_;
  std::set<std::string> used_;
};

// `interface` is clblast or clblas.
std::unique_ptr<Library> open_opencl_interface(const std::string& interface, SharedLibrary library,
                                               const Device& device);
// `interface` is cblas or fortran.
std::unique_ptr<Library> open_host_interface(const std::string& interface, SharedLibrary library);

}  // namespace kiln::test
