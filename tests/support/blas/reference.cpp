// The reference for the routines that are not matrix products.
#include <future>
#include <thread>

#include "judge.hpp"

namespace kiln::test {
namespace {

constexpr Index cost_of_element = 32;

Sum just(Wide value) { return Sum().add(value); }

// Gives `work`'s results for consecutive stretches of [0, size), on all cores when that pays.
template <class Work>
auto in_stretches(Index size, const Work& work) {
  const Index count = size < 1 << 20 ? 1 : std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<decltype(work(Range{}))>> results;
  results.reserve(count);
  for (Index i = 0; i < count; ++i) {
    const Range stretch = {i * size / count, (i + 1) * size / count};
    results.push_back(std::async(i == 0 ? std::launch::deferred : std::launch::async, work, stretch));
  }
  return results;
}

// The matrix of a modified rotation, by columns. The flag says which entries are implied.
std::array<Number, 4> modified_rotation(const View& parameters) {
  const double flag = parameters(0).real();
  if (flag == -2) return {1, 0, 0, 1};
  if (flag == 0) return {1, parameters(2), parameters(3), 1};
  if (flag == 1) return {parameters(1), -1, 1, parameters(4)};
  return {parameters(1), parameters(2), parameters(3), parameters(4)};
}

// The new x, y and z from the old.
std::array<Sum, 3> elementwise(const Judge& judge, Number alpha, Number beta, const std::array<Number, 3>& old) {
  const auto [x, y, z] = old;
  const auto rotate = [&](const std::array<Number, 4>& h) {
    return std::array<Sum, 3>{Sum().add(h[0], old[0]).add(h[2], old[1]), Sum().add(h[1], old[0]).add(h[3], old[1])};
  };
  const auto unless_zero = [](Number factor, Sum sum) { return factor == 0. ? Sum() : sum.scale(factor); };
  switch (judge.problem().routine->operation) {
    case Operation::swap:
    case Operation::copy: return {just(y), just(x)};
    case Operation::axpy: return {Sum(), unless_zero(alpha, just(x)).add(y)};
    case Operation::had: return {Sum(), Sum(), unless_zero(alpha, Sum().add(x, y)).add(unless_zero(beta, just(z)))};
    case Operation::rot: return rotate({alpha, -beta, beta, alpha});
    case Operation::rotm:
      return judge.before('r')(0) == -2. ? std::array<Sum, 3>{just(x), just(y)}
                                         : rotate(modified_rotation(judge.before('r')));
    default: return {Sum().add(alpha, x)};
  }
}

// An output with a stride of zero is updated once for each element in turn, as in reference BLAS.
void check_elementwise(Judge& judge, Number alpha, Number beta) {
  const Case& c = judge.problem();
  std::vector<View> before, after;
  for (const char* name : {"x", "y", "z"}) {
    if (!c.routine->find(name)) break;
    before.push_back(judge.before(*name));
    after.push_back(judge.after(*name));
  }
  std::array<Number, 3> old;
  std::array<Sum, 3> updated;
  for (const Index i : judge.sample(c.n, judge.effort() / cost_of_element)) {
    for (std::size_t v = 0; v < before.size(); ++v) {
      const Operand& operand = *before[v].operand;
      old[v] = operand.written && operand.inc == 0 && i > 0 ? Number(updated[v].value) : before[v](i);
    }
    updated = elementwise(judge, alpha, beta, old);
    for (std::size_t v = 0; v < before.size(); ++v) {
      const Operand& operand = *before[v].operand;
      if (operand.written && (operand.inc != 0 || i == c.n - 1)) judge.expect(after[v], i, 0, updated[v]);
    }
  }
}

void check_reduction(const Judge& judge) {
  const Case& c = judge.problem();
  const Operation op = c.routine->operation;
  const View x = judge.before('x'), y = judge.before(c.routine->find("y") ? 'y' : 'x');
  const auto sum_of = [&](Range stretch) {
    Sum sum;
    for (Index i = stretch.first; i < stretch.end; ++i) {
      const Wide value = x(i);
      switch (op) {
        case Operation::sum: sum.add(value); break;
        case Operation::asum: sum.add(magnitude(value)); break;
        case Operation::nrm2: sum.add(value.real() * value.real() + value.imag() * value.imag()); break;
        default: sum.add(value, y(i));
      }
    }
    return sum;
  };
  Sum total = op == Operation::sdsdot ? just(c.alpha) : Sum();
  for (auto& part : in_stretches(c.n, sum_of)) total.add(part.get());
  if (op == Operation::nrm2 && total.size > 0 && std::isfinite(total.size)) {
    total.scale(1 / std::sqrt(total.size));
    total.gain = 1;  // it may not underflow early
  }
  judge.expect(judge.after('r'), 0, 0, total);
}

void check_find(const Judge& judge) {
  const Case& c = judge.problem();
  const kiln_extreme extreme = c.routine->extreme;
  const View x = judge.before('x');
  const kiln_dtype compute = about(c.dtype).compute;
  const auto merit = [&](Index i) {
    const Number value = x(i);
    const bool by_size = extreme == KILN_AMAX || extreme == KILN_AMIN;
    const double key = by_size ? std::abs(value.real()) + std::abs(value.imag()) : value.real() + value.imag();
    return rounded(compute, extreme == KILN_AMAX || extreme == KILN_MAX ? key : -key).real();
  };
  // Every stretch starts from the first element, so a NaN wins only there.
  const auto best_of = [&](Range stretch) {
    std::pair<Index, double> best = {0, merit(0)};
    for (Index i = stretch.first; i < stretch.end; ++i) {
      if (const double value = merit(i); value > best.second) best = {i, value};
    }
    return best.first;
  };
  Index best = 0;
  if (c.n > 0) {
    for (auto& part : in_stretches(c.n, best_of)) {
      if (const Index found = part.get(); merit(found) > merit(best)) best = found;
    }
  }
  judge.expect(judge.after('r'), 0, 0, just(c.n > 0 ? best + c.base : 0));
}

void check_rotg(const Judge& judge) {
  const Wide a = judge.before('a')(0), b = judge.before('b')(0);
  const bool complex = is_complex(judge.problem().dtype);
  const bool a_leads = complex || std::abs(a) > std::abs(b);
  const Wide leader = a_leads ? a : b;
  const Wide r = std::hypot(std::abs(a), std::abs(b)) * (leader == Wide() ? 1 : leader / std::abs(leader));
  const Wide cosine = r == Wide() ? 1 : a / r, sine = r == Wide() ? 0 : std::conj(b / r);
  // A real rotation is also encoded in b.
  const Wide z = b == Wide() ? 0 : a_leads ? sine : a == Wide() ? 1 : Extended{1} / cosine;
  judge.expect(judge.after('a'), 0, 0, just(r));
  judge.expect(judge.after('b'), 0, 0, just(complex ? b : z));
  judge.expect(judge.after('c'), 0, 0, just(cosine.real()));
  judge.expect(judge.after('s'), 0, 0, just(sine));
}

// For positive weights D, the rotation H maps (x, y) to (new x, 0), and H' (new D) H = D.
void check_rotmg(const Judge& judge) {
  const auto h = modified_rotation(judge.after('r'));
  const Number x = judge.before('x')(0), y = judge.before('y')(0), d1 = judge.after('a')(0), d2 = judge.after('b')(0);
  const auto require = [&](const char* property, const Sum& sum, Number right) {
    const Extended bound = std::ldexp(16 * sum.size, -about(judge.problem().dtype).digits);
    if (!(magnitude(sum.value - Wide(right)) <= bound)) {
      throw Mismatch(property + (" is " + to_text(Number(sum.value))) + ", not " + to_text(right));
    }
  };
  require("the rotated x", Sum().add(h[0], x).add(h[2], y), judge.after('x')(0));
  require("the rotated y", Sum().add(h[1], x).add(h[3], y), 0);
  require("the first weight", Sum().add(d1, h[0] * h[0]).add(d2, h[1] * h[1]), judge.before('a')(0));
  require("the second weight", Sum().add(d1, h[2] * h[2]).add(d2, h[3] * h[3]), judge.before('b')(0));
}

void check_omatcopy(Judge& judge, Number alpha) {
  const View a = judge.before('a'), b = judge.after('b');
  const auto side = static_cast<Index>(std::sqrt(judge.effort() / cost_of_element));
  const auto rows = judge.sample(b.rows(), side);
  for (const Index col : judge.sample(b.cols(), side)) {
    for (const Index row : rows) judge.expect(b, row, col, alpha == 0. ? Sum() : Sum().add(alpha, a(row, col)));
  }
}

// The matrix of an image's patches: a row for each tap (channel and kernel element), a column for each place.
class Patches {
 public:
  explicit Patches(const Case& c) : window_(c.window), flip_(c.mode == 'F') {}

  Index area() const { return window_.kernel[0] * window_.kernel[1]; }
  Index taps() const { return window_.channels * area(); }
  Index places() const { return window_places(window_, 0) * window_places(window_, 1); }
  Index channel_pixels() const { return window_.image[0] * window_.image[1]; }

  // Gives -1 in the padding.
  Index pixel(Index tap, Index place) const {
    const kiln_window& w = window_;
    const Index within = flip_ ? area() - 1 - tap % area() : tap % area();
    const Index across = window_places(w, 1);
    const Index row = place / across * w.stride[0] + within / w.kernel[1] * w.dilation[0] - w.padding[0];
    const Index col = place % across * w.stride[1] + within % w.kernel[1] * w.dilation[1] - w.padding[1];
    if (row < 0 || row >= w.image[0] || col < 0 || col >= w.image[1]) return -1;
    return tap / area() * channel_pixels() + row * w.image[1] + col;
  }

 private:
  kiln_window window_;
  bool flip_;
};

void check_im2col(Judge& judge) {
  const Patches patches(judge.problem());
  const View image = judge.before('a'), columns = judge.after('b');
  for (const Index i : judge.sample(columns.rows(), judge.effort() / cost_of_element)) {
    const Index pixel = patches.pixel(i / patches.places(), i % patches.places());
    judge.expect(columns, i, 0, just(pixel < 0 ? 0 : image(pixel)));
  }
}

void check_col2im(Judge& judge) {
  const Patches patches(judge.problem());
  const View columns = judge.before('a'), old = judge.before('b'), image = judge.after('b');
  const Index cost = cost_of_element * patches.area() * patches.places() + 1;
  for (const Index channel : judge.sample(judge.problem().window.channels, judge.effort() / cost)) {
    const Index first = channel * patches.channel_pixels();
    std::vector<Sum> sums(patches.channel_pixels());
    for (Index tap = channel * patches.area(); tap < (channel + 1) * patches.area(); ++tap) {
      for (Index place = 0; place < patches.places(); ++place) {
        const Index pixel = patches.pixel(tap, place);
        if (pixel >= 0) sums[pixel - first].add(columns(tap * patches.places() + place));
      }
    }
    for (Index i = 0; i < std::ssize(sums); ++i) judge.expect(image, first + i, 0, sums[i].add(old(first + i)));
  }
}

void check_convgemm(Judge& judge) {
  const Case& c = judge.problem();
  const Patches patches(c);
  const View images = judge.before('a'), kernels = judge.before('b'), results = judge.after('c');
  for (const Index i : judge.sample(results.rows(), judge.effort() / (8 * patches.taps() + cost_of_element))) {
    const Index kernel = i / patches.places() % c.m, image = i / patches.places() / c.m;
    Sum sum;
    for (Index tap = 0; tap < patches.taps(); ++tap) {
      const Index pixel = patches.pixel(tap, i % patches.places());
      const Number value = pixel < 0 ? 0 : images(image * c.window.channels * patches.channel_pixels() + pixel);
      sum.add(value, kernels(kernel * patches.taps() + tap));
    }
    judge.expect(results, i, 0, sum);
  }
}

void check_item(Judge& judge, Number alpha, Number beta) {
  const Routine& routine = *judge.problem().routine;
  switch (routine.operation) {
    case Operation::rotg: return check_rotg(judge);
    case Operation::rotmg: return check_rotmg(judge);
    case Operation::find: return check_find(judge);
    case Operation::omatcopy: return check_omatcopy(judge, alpha);
    case Operation::im2col: return check_im2col(judge);
    case Operation::col2im: return check_col2im(judge);
    case Operation::convgemm: return check_convgemm(judge);
    default: break;
  }
  if (routine.has_matrix()) return check_product(judge, alpha, beta);
  if (routine.has_result()) return check_reduction(judge);
  check_elementwise(judge, alpha, beta);
}

}  // namespace

void check_outputs(Judge& judge) {
  const Case& c = judge.problem();
  const Index effort = judge.effort();
  const auto items = judge.sample(c.batch, effort / (c.m * c.n * (c.k + cost_of_element) + 1));
  for (const Index item : items) {
    judge.start_item(item, effort / std::ssize(items));
    check_item(judge, c.alpha_of(item), c.beta_of(item));
  }
}

}  // namespace kiln::test
