#include "contents.hpp"

#include <limits>

#include "random.hpp"

namespace kiln::test {
namespace {

// A prime, so that no leading dimension and no overflow of an index lands on the same values.
constexpr Index longest_period = 524287;
constexpr Index largest_guarded = Index{1} << 24;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

class Filler {
 public:
  Filler(const Case& c, const Operand& operand, std::size_t index)
      : case_(c), operand_(operand), random_(c.seed * 8 + index), scale_(std::ldexp(1., c.scale[index] - 1)) {
    const bool is_b = c.routine->operation == Operation::gemm && c.seed % 2 == 1;
    identity_ = c.data == Data::identity && operand.name == (is_b ? 'b' : 'a');
    if (!c.routine->is_triangular() || operand.name != 'a') return;
    // Small entries beside a large diagonal keep a solution from growing.
    strong_diagonal_ = c.data == Data::steady || c.routine->is_solve();
    const auto reach = static_cast<double>(std::min(operand.rows, operand.below + operand.above));
    if (strong_diagonal_) damping_ = c.data == Data::steady ? 0x1p-13 : 1 / std::sqrt(reach + 1);
    if (strong_diagonal_ && c.data == Data::integers) damping_ /= 3;
  }

  Contents make(bool guarded) {
    guarded = guarded && operand_.count <= largest_guarded;
    const Index period = guarded ? operand_.count : std::min(operand_.count, longest_period);
    Contents contents(operand_.dtype, operand_.count, period);
    if (guarded) {
      operand_.for_each([&](Index item, Index row, Index col) {
        if (is_read(item)) contents.set(operand_.position(item, row, col), element());
      });
    } else {
      for (Index i = 0; i < period; ++i) contents.set_periodic(i, element());
    }
    for (Index item = 0; item < operand_.batch; ++item) {
      if (operand_.rows > 0 && operand_.cols > 0 && is_read(item)) finish_item(contents, item, guarded);
    }
    return contents;
  }

 private:
  bool is_read(Index item) const {
    const Routine& routine = *case_.routine;
    using enum Operation;
    const Operation op = routine.operation;
    if (op == scal || op == scal_real || op == rot || op == sdsdot) return operand_.read;
    if (!operand_.written || routine.is_triangular()) return case_.alpha_of(item) != 0.;
    return operand_.read && (!routine.find("beta") || case_.beta_of(item) != 0.);
  }

  double part() {
    const double uniform = 2 * random_.fraction() - 1;
    switch (case_.data) {
      case Data::positive: return std::abs(uniform);
      case Data::wide: return std::ldexp(uniform, random_.between(-20, 20));
      case Data::integers: return random_.between(-3, 3);
      // Zeros are avoided, because reference BLAS skips some and so hides an Inf behind them.
      case Data::special: return std::copysign(0.25, uniform) + uniform * 0.75;
      default: return uniform;
    }
  }

  // The scale is applied in two steps because it may be just past the largest double.
  Number scaled(Number value) const { return value * 2. * scale_; }

  Number element() {
    if (identity_) return 0;
    const double real = part();
    const Number value = Number(real, is_complex(operand_.dtype) ? part() : 0) * damping_;
    // The largest values would round up to Inf in a short significand.
    return scaled(value * (scale_ > 1 ? 1 - 0x1p-8 : 1));
  }

  Number diagonal(Number drawn, bool guarded) {
    if (identity_ || (strong_diagonal_ && case_.data == Data::steady)) {
      drawn = 1;
    } else if (strong_diagonal_) {
      const double real = random_.pick({-1., 1.}) * (1 + random_.fraction()) / 2;
      drawn = scaled({real, random_.fraction() - 0.5});
    }
    if (operand_.flags & KILN_UNIT_DIAGONAL && guarded) return {not_a_number, not_a_number};
    if (!(operand_.flags & KILN_HERMITIAN)) return drawn;
    // An update that changes nothing may leave the imaginary part as it is.
    const bool idle = operand_.written && (case_.alpha == 0. || case_.k == 0);
    return {drawn.real(), guarded && !idle ? not_a_number : 0};
  }

  void finish_item(Contents& contents, Index item, bool guarded) {
    if (identity_ || strong_diagonal_ || operand_.flags & (KILN_UNIT_DIAGONAL | KILN_HERMITIAN)) {
      for (Index i = 0; i < std::min(operand_.rows, operand_.cols); ++i) {
        const Index position = operand_.position(item, i, i);
        if (position < operand_.count) contents.set(position, diagonal(contents.at(position), guarded));
      }
    }
    if (case_.data == Data::peak) contents.set(operand_.position(item, operand_.rows - 1, operand_.cols - 1), 3);
    if (case_.data != Data::special) return;
    for (Index left = random_.between(0, 2); left > 0; --left) plant_special(contents, item);
  }

  void plant_special(Contents& contents, Index item) {
    const auto place = [&](Index first, Index last) {
      return random_.pick({first, last, random_.between(first, last)});
    };
    const Index col = place(0, std::min(operand_.cols, operand_.rows + operand_.above) - 1);
    const Range rows = operand_.stored_rows(col);
    const Index row = place(rows.first, rows.end - 1);
    // Dividing by Inf gives zeros, which reference BLAS may then skip.
    const double special =
        strong_diagonal_ && row == col ? not_a_number : random_.pick({not_a_number, infinity, -infinity});
    const bool imaginary = is_complex(operand_.dtype) && row != col && random_.one_in(2);
    contents.set(operand_.position(item, row, col), imaginary ? Number(1, special) : Number(special, row != col));
  }

  const Case& case_;
  const Operand& operand_;
  Random random_;
  double scale_;
  double damping_ = 1;
  bool identity_ = false;
  bool strong_diagonal_ = false;
};

Contents given_contents(const Operand& operand, const std::vector<double>& parts) {
  Contents contents(operand.dtype, operand.count, operand.count);
  std::size_t next = 0;
  for (Index i = 0; i < operand.count; ++i) {
    const double real = parts[next++ % parts.size()];
    contents.set(i, {real, is_complex(operand.dtype) ? parts[next++ % parts.size()] : 0});
  }
  return contents;
}

}  // namespace

Contents::Contents(kiln_dtype dtype, Index count, Index period)
    : dtype_(dtype), size_(about(dtype).bytes), count_(count), period_(period), bytes_(period * size_) {
  for (Index i = 0; i < period; ++i) store_guard(dtype, &bytes_[i * size_]);
}

Number Contents::at(Index position) const {
  if (is_whole()) return load(dtype_, &bytes_[position * size_]);
  const auto found = exceptions_.find(position);
  return load(dtype_, found != exceptions_.end() ? found->second.data() : &bytes_[position % period_ * size_]);
}

void Contents::set_periodic(Index position, Number value) { store(dtype_, value, &bytes_[position * size_]); }

void Contents::set(Index position, Number value) {
  if (position < 0 || position >= count_) return;
  store(dtype_, value, is_whole() ? &bytes_[position * size_] : exceptions_[position].data());
}

void Contents::upload(Memory& memory, const Buffer& buffer) const {
  memory.write(buffer, 0, bytes_.data(), bytes_.size());
  const std::size_t total = count_ * size_;
  for (std::size_t done = bytes_.size(); done < total; done *= 2) {
    memory.copy(buffer, buffer, done, std::min(done, total - done));
  }
  for (const auto& [position, value] : exceptions_) memory.write(buffer, position * size_, value.data(), size_);
}

Contents make_contents(const Case& c, const Operand& operand, std::size_t index, bool guarded) {
  const auto given = c.contents.find(operand.name);
  return given != c.contents.end() ? given_contents(operand, given->second) : Filler(c, operand, index).make(guarded);
}

}  // namespace kiln::test
