// What the headers from `kiln pack --header` are made of. No argument converts, so a wrong one is a compile error.
#pragma once

#include <initializer_list>
#include <kiln/kiln.hpp>
#include <type_traits>

namespace kiln::typed {

// Each of these refers to the caller's value, which lives until the launch returns.
template <class Wanted>
struct Value : kiln_argument {
  template <class Given, std::enable_if_t<std::is_same_v<Given, Wanted>, int> = 0>
  Value(const Given& given) : kiln_argument{sizeof given, &given} {}
};

// The host declares its own struct, so only the size can be compared.
template <size_t wanted_size>
struct Struct : kiln_argument {
  template <class Given, std::enable_if_t<(std::is_class_v<Given> || std::is_union_v<Given>) &&
                                              std::is_trivially_copyable_v<Given> && sizeof(Given) == wanted_size,
                                          int> = 0>
  Struct(const Given& given) : kiln_argument{sizeof given, &given} {}
};

// A __local argument.
struct LocalBytes : kiln_argument {
  explicit LocalBytes(size_t count) : kiln_argument{count, nullptr} {}
};

// The variant that a family's rules give for some facts. The library must outlive it.
class Selected {
 public:
  Selected(kiln_library* library, const char* family, uint32_t contract, std::initializer_list<kiln_fact> facts) {
    const kiln_problem problem{family, contract, facts.begin(), facts.size()};
    check(kiln_select(library, &problem, 0, &variant_));
  }

  const kiln_variant* variant() const { return variant_; }

  // For host code that sets arguments and enqueues by itself.
  Owned<cl_kernel, clReleaseKernel> create_kernel(const char* name) const {
    cl_kernel created = nullptr;
    check(kiln_create_kernel(kernel(name), &created));
    return Owned<cl_kernel, clReleaseKernel>(created);
  }

  void launch(const char* name, const kiln_order& order, const kiln_range& range,
              std::initializer_list<kiln_argument> arguments) const {
    check(kiln_launch(kernel(name), &order, &range, arguments.begin(), arguments.size()));
  }

 private:
  const kiln_kernel* kernel(const char* name) const {
    if (const kiln_kernel* found = kiln_variant_kernel(variant_, name)) return found;
    throw Error(KILN_NO_VARIANT, std::string(kiln_variant_name(variant_)) + " has no kernel " + name);
  }

  const kiln_variant* variant_ = nullptr;
};

}  // namespace kiln::typed
