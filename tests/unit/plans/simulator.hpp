// Carries out a plan on the host, as the calling contracts of its kernels describe it. Arithmetic is in integers that
// wrap, so a result is exact whatever the order of its sums, and a step that is missed or repeated changes it.
#pragma once

#include <map>
#include <vector>

#include "../gemm/product.h"
#include "plan.hpp"

namespace kiln::test {

using Value = std::uint32_t;

// Throws std::logic_error for a read of what holds no value, a write outside an output or the workspace, and an
// element that one launch writes twice or reads after writing.
class Simulator {
 public:
  explicit Simulator(kiln_dtype dtype) : dtype_(dtype) {}

  // Makes an element part of an operand. One with no value may be written before it is read.
  void define(const blas::Matrix& matrix, Index item, Index row, Index col, std::optional<Value> value, bool writable);
  // Whatever the structure.
  Value element(const blas::Matrix& matrix, Index item, Index row, Index col);
  void run(const blas::Plan& plan);

 private:
  struct Cell {
    std::optional<Value> value;
    bool writable = false;
    int writer = -1;  // a launch
  };
  struct Operand {
    blas::Buffer buffer;
    View view;
    Index element_size;
  };
  struct Gemm;

  std::vector<Cell>& memory(blas::Buffer buffer);
  Cell& cell(const Operand& operand, Index item, Index row, Index col);
  Value read(const Operand& operand, Index item, Index row, Index col);
  void write(const Operand& operand, Index item, Index row, Index col, Value value);
  // `count` columns of `rows` rows, a row after another.
  std::vector<Value> read_rows(const Operand& operand, Index item, Index row, Index rows, Index col, Index count);
  void update(const Gemm& gemm, Corner corner, int row, int col, Value sum);
  Operand operand(const blas::Launch& launch, int buffer, const View& view) const;

  void copy(const blas::Launch& launch);
  void stage(const blas::Launch& launch);
  void prepare(const blas::Launch& launch);
  void multiply(const blas::Launch& launch);
  void gather(const blas::Launch& launch);
  void apply_triangle(const blas::Launch& launch, bool solve);

  kiln_dtype dtype_;
  std::map<cl_mem, std::vector<Cell>> operands_;
  std::vector<Cell> workspace_;
  std::span<Cell> prepared_;
  std::vector<std::vector<Cell>> images_;
  const blas::Plan* plan_ = nullptr;
  int launch_ = 0;
};

}  // namespace kiln::test
