// A function with C linkage cannot be a template, so entry points are stamped out by macros. These spell the
// parameter list of a function type, and the matching list of arguments, given the number of parameters.
#pragma once

#include <cstddef>
#include <tuple>

namespace kiln::compat {

template <std::size_t index, class Result, class... Parameters>
std::tuple_element_t<index, std::tuple<Parameters...>> parameter_of(Result (*)(Parameters...));

template <std::size_t index, class Signature>
using Parameter = decltype(parameter_of<index>(static_cast<Signature*>(nullptr)));

}  // namespace kiln::compat

#define KILN_PARAMETERS(count, ...) KILN_EACH_##count(KILN_PARAMETER, __VA_ARGS__)
#define KILN_ARGUMENTS(count) KILN_EACH_##count(KILN_ARGUMENT, )

#define KILN_PARAMETER(index, ...) kiln::compat::Parameter<index, __VA_ARGS__> argument_##index
#define KILN_ARGUMENT(index, ...) argument_##index

#define KILN_EACH_1(item, ...) item(0, __VA_ARGS__)
#define KILN_EACH_2(item, ...) KILN_EACH_1(item, __VA_ARGS__), item(1, __VA_ARGS__)
#define KILN_EACH_3(item, ...) KILN_EACH_2(item, __VA_ARGS__), item(2, __VA_ARGS__)
#define KILN_EACH_4(item, ...) KILN_EACH_3(item, __VA_ARGS__), item(3, __VA_ARGS__)
#define KILN_EACH_5(item, ...) KILN_EACH_4(item, __VA_ARGS__), item(4, __VA_ARGS__)
#define KILN_EACH_6(item, ...) KILN_EACH_5(item, __VA_ARGS__), item(5, __VA_ARGS__)
#define KILN_EACH_7(item, ...) KILN_EACH_6(item, __VA_ARGS__), item(6, __VA_ARGS__)
#define KILN_EACH_8(item, ...) KILN_EACH_7(item, __VA_ARGS__), item(7, __VA_ARGS__)
#define KILN_EACH_9(item, ...) KILN_EACH_8(item, __VA_ARGS__), item(8, __VA_ARGS__)
#define KILN_EACH_10(item, ...) KILN_EACH_9(item, __VA_ARGS__), item(9, __VA_ARGS__)
#define KILN_EACH_11(item, ...) KILN_EACH_10(item, __VA_ARGS__), item(10, __VA_ARGS__)
#define KILN_EACH_12(item, ...) KILN_EACH_11(item, __VA_ARGS__), item(11, __VA_ARGS__)
#define KILN_EACH_13(item, ...) KILN_EACH_12(item, __VA_ARGS__), item(12, __VA_ARGS__)
#define KILN_EACH_14(item, ...) KILN_EACH_13(item, __VA_ARGS__), item(13, __VA_ARGS__)
#define KILN_EACH_15(item, ...) KILN_EACH_14(item, __VA_ARGS__), item(14, __VA_ARGS__)
#define KILN_EACH_16(item, ...) KILN_EACH_15(item, __VA_ARGS__), item(15, __VA_ARGS__)
#define KILN_EACH_17(item, ...) KILN_EACH_16(item, __VA_ARGS__), item(16, __VA_ARGS__)
#define KILN_EACH_18(item, ...) KILN_EACH_17(item, __VA_ARGS__), item(17, __VA_ARGS__)
#define KILN_EACH_19(item, ...) KILN_EACH_18(item, __VA_ARGS__), item(18, __VA_ARGS__)
#define KILN_EACH_20(item, ...) KILN_EACH_19(item, __VA_ARGS__), item(19, __VA_ARGS__)
#define KILN_EACH_21(item, ...) KILN_EACH_20(item, __VA_ARGS__), item(20, __VA_ARGS__)
#define KILN_EACH_22(item, ...) KILN_EACH_21(item, __VA_ARGS__), item(21, __VA_ARGS__)
#define KILN_EACH_23(item, ...) KILN_EACH_22(item, __VA_ARGS__), item(22, __VA_ARGS__)
