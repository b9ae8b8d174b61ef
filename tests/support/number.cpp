#include "number.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <limits>

namespace kiln::test {
namespace {

template <class T>
T read(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void write(T value, void* to) {
  std::memcpy(to, &value, sizeof value);
}

std::uint16_t to_bf16(float value) {
  if (std::isnan(value)) return 0x7fc0;
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

}  // namespace

const Dtype& about(kiln_dtype dtype) {
  static constexpr std::array<Dtype, 8> known_dtypes = {{
      {'s', 4, KILN_F32, KILN_F32, 24, -126, 128},
      {'d', 8, KILN_F64, KILN_F64, 53, -1022, 1024},
      {'c', 8, KILN_F32, KILN_C32, 24, -126, 128},
      {'z', 16, KILN_F64, KILN_C64, 53, -1022, 1024},
      {'h', 2, KILN_F16, KILN_F32, 11, -14, 16},
      {'b', 2, KILN_BF16, KILN_F32, 8, -126, 128},
      {'u', 4, KILN_U32, KILN_U32, 32, 0, 32},
      {'l', 8, KILN_U64, KILN_U64, 64, 0, 64},
  }};
  return known_dtypes[dtype];
}

Number load(kiln_dtype dtype, const void* from) {
  switch (dtype) {
    case KILN_F32: return read<float>(from);
    case KILN_F64: return read<double>(from);
    case KILN_C32: return read<std::complex<float>>(from);
    case KILN_C64: return read<Number>(from);
    case KILN_F16: return static_cast<double>(read<_Float16>(from));
    case KILN_BF16: return std::bit_cast<float>(std::uint32_t{read<std::uint16_t>(from)} << 16);
    case KILN_U32: return read<std::uint32_t>(from);
    case KILN_U64: return static_cast<double>(read<std::uint64_t>(from));
  }
  return {};
}

void store(kiln_dtype dtype, Number value, void* to) {
  switch (dtype) {
    case KILN_F32: return write(static_cast<float>(value.real()), to);
    case KILN_F64: return write(value.real(), to);
    case KILN_C32: return write(std::complex<float>(value), to);
    case KILN_C64: return write(value, to);
    case KILN_F16: return write(static_cast<_Float16>(value.real()), to);
    case KILN_BF16: return write(to_bf16(static_cast<float>(value.real())), to);
    case KILN_U32: return write(static_cast<std::uint32_t>(std::llround(value.real())), to);
    case KILN_U64: return write(std::int64_t{std::llround(value.real())}, to);
  }
}

Number rounded(kiln_dtype dtype, Number value) {
  std::array<std::byte, sizeof(Number)> bytes{};
  store(dtype, value, bytes.data());
  return load(dtype, bytes.data());
}

void store_guard(kiln_dtype dtype, void* to) {
  constexpr std::uint32_t float_guard = 0x7fa5a5a5;
  constexpr std::uint64_t double_guard = 0x7ff5a5a5a5a5a5a5;
  switch (dtype) {
    case KILN_F32:
    case KILN_U32: return write(float_guard, to);
    case KILN_F64:
    case KILN_U64: return write(double_guard, to);
    case KILN_C32: return write(std::array{float_guard, float_guard}, to);
    case KILN_C64: return write(std::array{double_guard, double_guard}, to);
    case KILN_F16: return write(std::uint16_t{0x7da5}, to);
    case KILN_BF16: return write(std::uint16_t{0x7fa5}, to);
  }
}

}  // namespace kiln::test
