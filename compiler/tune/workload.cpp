#include "tune/workload.hpp"

#include <bit>
#include <cstring>
#include <kiln/kiln.hpp>
#include <list>

#include "support/error.hpp"

namespace kiln::compiler {
namespace {

template <class Value>
double load_as(const void* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return static_cast<double>(value);
}

template <class Value>
void store_as(void* to, double number) {
  using Exact = std::conditional_t<std::is_integral_v<Value>, std::int64_t, double>;
  const auto value = static_cast<Value>(static_cast<Exact>(number));
  std::memcpy(to, &value, sizeof value);
}

template <class Value>
Element element(const char* name, double tolerance = 0) {
  return {name, sizeof(Value), tolerance, load_as<Value>, store_as<Value>};
}

double load_bf16(const void* from) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(load_as<std::uint16_t>(from)) << 16);
}

void store_bf16(void* to, double number) {
  store_as<std::uint16_t>(to, std::bit_cast<std::uint32_t>(static_cast<float>(number)) >> 16);
}

struct Type {
  const Element& element;
  std::int64_t lanes;
};

// "const float4*" is four floats. A vector of three takes the room of four.
Type type_of(const format::ArgumentT& argument) {
  const std::string name = split(split(argument.type, '*').at(0), ' ').back();
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  return {element_named(name.substr(0, digits)),
          static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(parse_integer(name.substr(digits)).value_or(1)))};
}

// One variant's launch of one problem. Its formulas are worked out beforehand, so that they are not timed.
class KernelLaunch {
 public:
  KernelLaunch(const Launch& launch, const Target& target, const Candidate& candidate, Numbers names)
      : name_(launch.kernel), range_{static_cast<cl_uint>(launch.global.size())} {
    const Variant& variant = *find_named(target.variants, candidate.name);
    const auto found = std::ranges::find(variant.kernels, name_, &format::KernelT::name);
    if (found == variant.kernels.end()) throw Error("{} has no kernel {}", candidate.name, name_);
    const format::KernelT& kernel = **found;
    names.insert(candidate.choice.parameters.begin(), candidate.choice.parameters.end());
    for (const auto& constant : variant.constants) names.emplace(constant->name, constant->value);

    for (cl_uint i = 0; i < range_.dimensions; ++i) {
      const std::uint32_t group = kernel.work_group.empty() ? 1 : kernel.work_group[i];
      range_.global[i] = evaluate(fmt::format("{0} / {1} * {1}", launch.global[i], group), names);
    }
    for (const auto& argument : kernel.arguments) {
      if (!launch.arguments.contains(argument->name)) throw Error("[tune] arguments lacks {}", argument->name);
      add(*argument, evaluate(launch.arguments.at(argument->name), names));
    }
  }

  void enqueue(const kiln_variant* variant, const kiln_order& order, std::span<const cl_mem> buffers) {
    if (buffers.size() != arrays.size()) throw Error("it does not take as many buffers as the default variant");
    for (std::size_t i = 0; i < buffers.size(); ++i) arguments_[buffer_places_[i]].value = &buffers[i];
    kiln::check(kiln_launch(kiln_variant_kernel(variant, name_.c_str()), &order, &range_, arguments_.data(),
                            arguments_.size()));
  }

  std::vector<Array> arrays;

 private:
  // The number is the length of an array, or else the value.
  void add(const format::ArgumentT& argument, std::int64_t number) {
    const auto& [element, lanes] = type_of(argument);
    if (argument.kind == format::ArgumentKind::Local) {
      arguments_.push_back({number * lanes * element.bytes, nullptr});
    } else if (argument.kind == format::ArgumentKind::Value) {
      std::string& bytes = values_.emplace_back(lanes * element.bytes, '\0');
      for (std::int64_t i = 0; i < lanes; ++i) element.store(&bytes[i * element.bytes], number);
      arguments_.push_back({bytes.size(), bytes.data()});
    } else {
      arrays.push_back({&element, number * lanes});
      buffer_places_.push_back(arguments_.size());
      arguments_.push_back({sizeof(cl_mem), nullptr});
    }
  }

  std::string name_;
  kiln_range range_;
  std::vector<kiln_argument> arguments_;
  std::vector<std::size_t> buffer_places_;
  std::list<std::string> values_;  // that the arguments point to
};

}  // namespace

const Element& element_named(const std::string& name) {
  static const std::vector<Element> elements{element<float>("float", 1e-4),   element<double>("double", 1e-12),
                                             element<_Float16>("half", 8e-3), {"bf16", 2, 5e-2, load_bf16, store_bf16},
                                             element<std::int8_t>("char"),    element<std::uint8_t>("uchar"),
                                             element<std::int16_t>("short"),  element<std::uint16_t>("ushort"),
                                             element<std::int32_t>("int"),    element<std::uint32_t>("uint"),
                                             element<std::int64_t>("long"),   element<std::uint64_t>("ulong")};
  if (const Element* found = find_named(elements, name)) return *found;
  throw Error("the tuner cannot make an argument of type {}; it knows numbers and their vectors", name);
}

Workload launch_workload(const Study& study, const Numbers& sizes, const Target& target) {
  const auto launches = std::make_shared<std::map<std::string, KernelLaunch>>();
  const auto run = [=, &study, &target](const kiln_call& call, const Candidate& candidate,
                                        std::span<const cl_mem> buffers) {
    KernelLaunch& launch = launches->try_emplace(candidate.name, study.launch, target, candidate, sizes).first->second;
    launch.enqueue(variant_named(kiln_blas_library(call.blas), candidate.name), call.order, buffers);
  };
  return {KernelLaunch(study.launch, target, study.reference, sizes).arrays, run};
}

const kiln_variant* variant_named(const kiln_library* library, const std::string& name) {
  for (std::size_t i = 0;; ++i) {
    const kiln_variant* variant = kiln_variant_at(library, i);
    if (!variant || kiln_variant_name(variant) == name) return variant;
  }
}

}  // namespace kiln::compiler
