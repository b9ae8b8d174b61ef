// The reference for every routine that multiplies or solves with a matrix.
#include "judge.hpp"

namespace kiln::test {
namespace {

// Adds factor * sum over p of left(i, p) * right(j, p) to the output at (i, j).
struct Term {
  Number factor;
  View left, right;
};

struct Formula {
  char output;
  std::vector<Term> terms;
  Number keep;  // the factor of the output's old value
  bool transposed = false;
};

Formula formula_of(const Judge& judge, Number alpha, Number beta) {
  const Case& c = judge.problem();
  const bool hermitian = c.routine->flags & KILN_HERMITIAN;
  const auto conjugated = [&](char name) { return judge.before(name).transposed(hermitian).transposed(); };
  const auto rank_2 = [&](char x, char y) {
    return std::vector<Term>{{alpha, judge.before(x), conjugated(y)},
                             {hermitian ? std::conj(alpha) : alpha, judge.before(y), conjugated(x)}};
  };
  // A matrix on the right is one on the left of the transposed problem.
  const bool right = c.side == 'R';
  const View a = right ? judge.before('a').transposed() : judge.before('a');
  const auto columns = [&](const View& view) { return right ? view : view.transposed(); };
  switch (c.routine->operation) {
    case Operation::gemv: return {'y', {{alpha, a, columns(judge.before('x'))}}, beta};
    case Operation::trmv: return {'x', {{1, a, columns(judge.before('x'))}}, 0};
    case Operation::trsv: return {'x', {{-1, a, columns(judge.after('x'))}}, 1};
    case Operation::ger: return {'a', {{alpha, judge.before('x'), conjugated(c.routine->find("y") ? 'y' : 'x')}}, 1};
    case Operation::syr2: return {'a', rank_2('x', 'y'), 1};
    case Operation::syrk: return {'c', {{alpha, a, conjugated('a')}}, beta};
    case Operation::syr2k: return {'c', rank_2('a', 'b'), beta};
    case Operation::trmm: return {'b', {{alpha, a, columns(judge.before('b'))}}, 0, right};
    case Operation::trsm: return {'b', {{alpha == 0. ? 0 : -1, a, columns(judge.after('b'))}}, alpha, right};
    default: return {'c', {{alpha, a, columns(judge.before('b'))}}, beta, right};
  }
}

// The part of a row that is not structurally zero.
struct Line {
  Range span;
  std::vector<Number> values;
};

std::vector<Line> read_lines(const View& view, const std::vector<Index>& rows, bool without_diagonal) {
  std::vector<Line> lines;
  for (const Index row : rows) {
    Range span = view.span(row);
    if (without_diagonal) span = span.first == row ? Range{row + 1, span.end} : Range{span.first, row};
    Line& line = lines.emplace_back(Line{span});
    line.values.reserve(span.end - span.first);
    for (Index col = span.first; col < span.end; ++col) line.values.push_back(view(row, col));
  }
  return lines;
}

template <class Visit>
void for_each_pair(const Line& a, const Line& b, const Visit& visit) {
  const Index end = std::min(a.span.end, b.span.end);
  for (Index p = std::max(a.span.first, b.span.first); p < end; ++p) {
    visit(a.values[p - a.span.first], b.values[p - b.span.first]);
  }
}

Sum inner_product(const Line& a, const Line& b) {
  Sum sum;
  for_each_pair(a, b, [&](Number x, Number y) { sum.add(x, y); });
  return sum;
}

Number float_fma_loop(const Line& a, const Line& b) {
  float re = 0, im = 0;
  for_each_pair(a, b, [&](Number x, Number y) {
    re = std::fmaf(-x.imag(), y.imag(), std::fmaf(x.real(), y.real(), re));
    im = std::fmaf(x.imag(), y.real(), std::fmaf(x.real(), y.imag(), im));
  });
  return {re, im};
}

// The worst errors of the library and of a float FMA loop on the same outputs, against the sum of |a||b|.
struct Rivalry {
  double library = 0, loop = 0;

  void note(const Sum& right, Number got, Number looped) {
    library = std::max<double>(library, magnitude(Wide(got) - right.value) / right.size * 0x1p24);
    loop = std::max<double>(loop, magnitude(Wide(looped) - right.value) / right.size * 0x1p24);
  }

  void check() const {
    if (library <= 2 * loop) return;
    throw Mismatch("the worst error is " + std::to_string(library) +
                   " units of 2^-24 sum |a||b|, and a float FMA loop's " + std::to_string(loop));
  }
};

}  // namespace

// A solve is checked by one step of substitution from the library's own earlier results. That bounds its residual,
// whatever the matrix's condition.
void check_product(Judge& judge, Number alpha, Number beta) {
  const Case& c = judge.problem();
  Formula formula = formula_of(judge, alpha, beta);
  View old = judge.before(formula.output), result = judge.after(formula.output);
  if (!result.operand->written || result.rows() == 0 || result.cols() == 0) return;
  if (formula.transposed) {
    old = old.transposed();
    result = result.transposed();
  }

  constexpr Index cost_of_output = 32;
  const Index depth = formula.terms[0].left.cols();
  const Index outputs = std::max<Index>(1, judge.effort() / (depth * std::ssize(formula.terms) + cost_of_output));
  const auto rows = judge.sample(result.rows(), std::max<Index>(std::sqrt(outputs), outputs / result.cols()));
  const auto cols = judge.sample(result.cols(), outputs / std::ssize(rows));

  std::erase_if(formula.terms, [&](const Term& term) { return term.factor == 0. || depth == 0; });
  const bool solve = c.routine->is_solve() && !formula.terms.empty();
  std::vector<std::vector<Line>> left, right;
  for (const Term& term : formula.terms) {
    left.push_back(read_lines(term.left, rows, solve));
    right.push_back(read_lines(term.right, cols, false));
  }

  Rivalry rivalry;
  for (std::size_t j = 0; j < cols.size(); ++j) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Index row = rows[i], col = cols[j];
      if (!result.is_stored(row, col)) continue;
      Sum sum;
      for (std::size_t t = 0; t < left.size(); ++t) {
        sum.add(inner_product(left[t][i], right[t][j]).scale(formula.terms[t].factor));
      }
      if (formula.keep != 0.) sum.add(formula.keep, old(row, col));
      if (solve) sum.scale(Extended{1} / Wide(formula.terms[0].left(row, row)));
      judge.expect(result, row, col, sum);
      if (c.rival) rivalry.note(sum, result(row, col), float_fma_loop(left.at(0)[i], right.at(0)[j]));
    }
  }
  rivalry.check();
}

}  // namespace kiln::test
