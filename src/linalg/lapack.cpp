#include "linalg/lapack.hpp"

#include <cmath>
#include <type_traits>
#include <vector>

#include "linalg/fortran.hpp"
#include "support/text.hpp"

// Fortran stores columns, so it sees each of our matrices transposed, and the other triangle.

namespace similis {
namespace {

using Integer = FortranInteger;

void check_converged(Integer status, const char* routine) {
  if (status != 0) throw std::runtime_error(concat("LAPACK's ", routine, " did not converge"));
}

void multiply_into(Factor a, Factor b, double weight, double kept, double* out,
                   const Context& context) {
  // Strips are long enough for BLAS to run at full speed, and short enough for Ctrl-C.
  constexpr double kLeastMultiplications = 1e8;
  constexpr double kMostMultiplications = 4e9;
  if (b.columns() == 0) return;
  const double per_row = real(a.columns() * b.columns() + 1);
  const auto step = static_cast<size_t>(std::max(
      {64.0, kLeastMultiplications / per_row, std::min(512.0, kMostMultiplications / per_row)}));
  const Range rows{0, a.rows()};
  const size_t strips = std::max<size_t>(1, rows.size / step);
  const size_t even_step = std::max<size_t>(1, divide_up(rows.size, strips));
  const SerialBlas serial(strips > 1 ? kInfinity : 0);
  context.for_each(rows.pieces(even_step), [&](size_t piece, size_t) {
    const Range strip = rows.piece(piece, even_step);
    call_fortran(
        blas_table().dgemm, b.transposed ? 'T' : 'N', a.transposed ? 'T' : 'N', b.columns(),
        strip.size, a.columns(), weight, b.matrix.data, std::max<size_t>(b.matrix.stride, 1),
        a.matrix.data + strip.begin * (a.transposed ? 1 : a.matrix.stride),
        std::max<size_t>(a.matrix.stride, 1), kept, out + strip.begin * b.columns(), b.columns());
  });
}

/// Fills in the values, and the vectors that have room. Divide and conquer is the faster method,
/// but is known to fail on rare matrices, which QR iteration then takes.
void run_svd(const Matrix& matrix, Svd& svd, const Context& context) {
  const size_t k = svd.values.size();
  if (k == 0) return;
  const char job = svd.left.size() > 0 ? 'S' : 'N';
  // LAPACK's documented minimum, and room for blocks of 64 columns.
  Buffer<double> work(context.budget(),
                      74 * (matrix.rows() + matrix.columns()) + (job == 'S' ? 4 * k * k : 0));
  std::vector<Integer> integer_work(8 * k);
  Integer status = 0;
  Matrix copy = matrix.copy(context);
  call_fortran(blas_table().dgesdd, job, matrix.columns(), matrix.rows(), copy.begin(),
               matrix.columns(), svd.values.data(), svd.right.begin(), matrix.columns(),
               svd.left.begin(), k, work.data(), work.size(), integer_work.data(), &status);
  if (status == 0) return;
  std::ranges::copy(matrix, copy.begin());
  call_fortran(blas_table().dgesvd, job, job, matrix.columns(), matrix.rows(), copy.begin(),
               matrix.columns(), svd.values.data(), svd.right.begin(), matrix.columns(),
               svd.left.begin(), k, work.data(), work.size(), &status);
  check_converged(status, "dgesvd");
}

Buffer<float> in_single(Dense<const double> matrix, const Context& context) {
  Buffer<float> rounded(context.budget(), matrix.rows * matrix.columns);
  for (size_t i = 0; i < matrix.rows; ++i) {
    const double* row = matrix.data + i * matrix.stride;
    std::transform(row, row + matrix.columns, rounded.data() + i * matrix.columns,
                   [](double x) { return static_cast<float>(x); });
  }
  return rounded;
}

/// Calls visit(rows) for strips that are long enough for BLAS to run at full speed, and short
/// enough for Ctrl-C.
template <class Visit>
void for_each_strip(size_t rows, const Context& context, const Visit& visit) {
  constexpr size_t kMostRows = 1024;
  const Range all{0, rows};
  if (rows == 0) return;
  const size_t step = divide_up(rows, all.pieces(kMostRows));
  const SerialBlas serial(rows > step ? kInfinity : 0);
  context.for_each(all.pieces(step), [&](size_t piece, size_t) { visit(all.piece(piece, step)); });
}

/// Calls change(entries, count) for strips of the rows, in precision T.
template <class T, class Change>
void change_rows(Matrix& matrix, const Context& context, const Change& change) {
  for_each_strip(matrix.rows(), context, [&](Range rows) {
    double* entries = matrix.row(rows.begin).data();
    if constexpr (std::is_same_v<T, double>) {
      change(entries, rows.size);
    } else {
      Buffer<float> rounded = in_single(matrix.part(rows, {0, matrix.columns()}), context);
      change(rounded.data(), rows.size);
      std::ranges::copy(rounded, entries);
    }
  });
}

}  // namespace

void add_product(Factor a, Factor b, double* out, const Context& context, double weight) {
  multiply_into(a, b, weight, 1, out, context);
}

Matrix multiply(Factor a, Factor b, const Context& context) {
  if (a.columns() == 0) return {a.rows(), b.columns(), context};
  Matrix product = Matrix::unfilled(a.rows(), b.columns(), context);
  multiply_into(a, b, 1, 0, product.begin(), context);
  return product;
}

Matrix multiply_in_single(const Matrix& a, Factor b, const Context& context) {
  const Buffer<float> right = in_single(b.matrix, context);
  Matrix product = Matrix::unfilled(a.rows(), b.columns(), context);
  for_each_strip(a.rows(), context, [&](Range rows) {
    const Buffer<float> left = in_single(a.part(rows, {0, a.columns()}), context);
    Buffer<float> part(context.budget(), rows.size * b.columns());
    call_fortran(blas_table().sgemm, b.transposed ? 'T' : 'N', 'N', b.columns(), rows.size,
                 a.columns(), 1.0F, right.data(), b.matrix.columns, left.data(), a.columns(), 0.0F,
                 part.data(), b.columns());
    std::ranges::copy(part, product.row(rows.begin).begin());
  });
  return product;
}

Matrix multiply_by_own_transpose(Factor a, const Context& context) {
  constexpr double kMostMultiplications = 8e9;
  const size_t n = a.rows();
  Matrix product(n, n, context);
  if (n == 0) return product;
  const Range depth{0, a.columns()};
  const auto step = static_cast<size_t>(std::max(64.0, kMostMultiplications / real(n * n)));
  for (size_t piece = 0; piece < depth.pieces(step); ++piece) {
    context.checkpoint();
    const Range part = depth.piece(piece, step);
    call_fortran(blas_table().dsyrk, 'L', a.transposed ? 'N' : 'T', n, part.size, 1.0,
                 a.matrix.data + part.begin * (a.transposed ? a.matrix.stride : 1), a.matrix.stride,
                 1.0, product.begin(), n);
  }
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < i; ++j) product(i, j) = product(j, i);
  }
  return product;
}

std::optional<Matrix> solve_positive_definite(Matrix a, const Matrix& b, double least_pivot,
                                              const Context& context) {
  const size_t n = a.rows();
  Integer status = 0;
  call_fortran(blas_table().dpotrf, 'L', n, a.begin(), n, &status);
  if (status != 0) return std::nullopt;
  for (size_t i = 0; i < n; ++i) {
    if (!(a(i, i) * a(i, i) > least_pivot)) return std::nullopt;
  }
  Matrix columns = b.transpose(context);
  divide_by_factorised(columns, a, context);
  return columns.transpose(context);
}

double factorise(Matrix& matrix) {
  const size_t n = matrix.rows();
  Integer status = 0;
  call_fortran(blas_table().dpotrf, 'L', n, matrix.begin(), n, &status);
  if (status != 0) return 0;
  for (size_t i = 0; i < n; ++i) std::ranges::fill(matrix.row(i).first(i), 0);
  double least = 0;  // the reciprocal condition number of a matrix whose norm is given as 1
  std::vector<double> work(3 * n);
  std::vector<Integer> integer_work(n);
  call_fortran(blas_table().dpocon, 'L', n, matrix.begin(), n, 1.0, &least, work.data(),
               integer_work.data(), &status);
  return least;
}

void divide_by_triangle(Matrix& rows, const Matrix& triangle, bool single, const Context& context) {
  const size_t n = triangle.rows();
  const auto divide = [&]<class T>(BlasTable::Routine routine, const T* entries) {
    change_rows<T>(rows, context, [&](T* strip, size_t count) {
      call_fortran(routine, 'L', 'L', 'N', 'N', n, count, T{1}, entries, n, strip, n);
    });
  };
  if (!single) return divide(blas_table().dtrsm, triangle.begin());
  const Buffer<float> rounded = in_single(triangle, context);
  divide(blas_table().strsm, rounded.data());
}

void divide_by_factorised(Matrix& rows, const Matrix& triangle, const Context& context) {
  const size_t n = triangle.rows();
  change_rows<double>(rows, context, [&](double* strip, size_t count) {
    Integer status = 0;  // reports only invalid arguments
    call_fortran(blas_table().dpotrs, 'L', n, count, triangle.begin(), n, strip, n, &status);
  });
}

std::optional<Matrix> invert_positive_definite(Matrix matrix) {
  const size_t n = matrix.rows();
  if (n == 0) return matrix;
  // With a unit diagonal, the condition number no longer depends on the units of the variables.
  std::vector<double> scales(n);
  for (size_t i = 0; i < n; ++i) {
    if (!(matrix(i, i) > 0)) return std::nullopt;
    scales[i] = 1 / std::sqrt(matrix(i, i));
  }
  double norm = 0;
  for (size_t i = 0; i < n; ++i) {
    double sum = 0;
    for (size_t j = 0; j < n; ++j) sum += std::abs(matrix(i, j) *= scales[i] * scales[j]);
    norm = std::max(norm, sum);
  }
  if (!(factorise(matrix) > real(n) * kEpsilon * norm)) return std::nullopt;
  Integer status = 0;
  call_fortran(blas_table().dpotri, 'L', n, matrix.begin(), n, &status);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = i; j < n; ++j) matrix(j, i) = matrix(i, j) *= scales[i] * scales[j];
  }
  return matrix;
}

std::vector<double> eigenvalues(Matrix& matrix, bool vectors, const Context& context) {
  const size_t n = matrix.rows();
  std::vector<double> values(n);
  if (n == 0) return values;
  // LAPACK's documented minimum, and room for blocks of 64 columns.
  Buffer<double> work(context.budget(), 70 * n + 1 + (vectors ? 2 * n * n : 0));
  std::vector<Integer> integer_work(5 * n + 3);
  Integer status = 0;
  call_fortran(blas_table().dsyevd, vectors ? 'V' : 'N', 'L', n, matrix.begin(), n, values.data(),
               work.data(), work.size(), integer_work.data(), integer_work.size(), &status);
  check_converged(status, "dsyevd");
  return values;
}

Matrix complex_eigenvalues(Matrix matrix, const Context& context) {
  const size_t n = matrix.rows();
  Matrix parts(2, n, context);
  Buffer<double> work(context.budget(), 70 * n);  // room for blocks of 64 columns
  double no_vectors = 0;
  Integer status = 0;
  call_fortran(blas_table().dgeev, 'N', 'N', n, matrix.begin(), n, parts.row(0).data(),
               parts.row(1).data(), &no_vectors, size_t{1}, &no_vectors, size_t{1}, work.data(),
               work.size(), &status);
  check_converged(status, "dgeev");
  return parts.transpose(context);
}

void tridiagonalise(Matrix& matrix, std::span<double> diagonal, std::span<double> beside,
                    std::span<double> weights, const Context& context) {
  Buffer<double> work(context.budget(), 64 * diagonal.size());
  Integer status = 0;  // reports only invalid arguments
  call_fortran(blas_table().dsytrd, 'U', diagonal.size(), matrix.begin(), matrix.columns(),
               diagonal.data(), beside.data(), weights.data(), work.data(), work.size(), &status);
}

std::vector<double> tridiagonal_eigenvalues(std::vector<double> diagonal,
                                            std::vector<double> beside) {
  Integer status = 0;
  call_fortran(blas_table().dsterf, diagonal.size(), diagonal.data(), beside.data(), &status);
  check_converged(status, "dsterf");
  return diagonal;
}

void reflect_in_single(const Matrix& reflections, std::span<const double> weights, Matrix& rows,
                       const Context& context) {
  const size_t n = rows.columns();
  const Buffer<float> factors = in_single({weights.data(), 1, n, n}, context);
  change_rows<float>(rows, context, [&](float* strip, size_t count) {
    Buffer<float> own = in_single(reflections, context);  // LAPACK writes to it as it goes
    Buffer<float> work(context.budget(), 64 * (count + 65));
    Integer status = 0;  // reports only invalid arguments
    call_fortran(blas_table().sormtr, 'L', 'U', 'N', n, count, own.data(), reflections.columns(),
                 factors.data(), strip, n, work.data(), work.size(), &status);
  });
}

std::vector<double> singular_values(const Matrix& matrix, const Context& context) {
  Svd svd{{}, std::vector<double>(std::min(matrix.rows(), matrix.columns())), {}};
  run_svd(matrix, svd, context);
  return std::move(svd.values);
}

Svd decompose(const Matrix& matrix, const Context& context) {
  const size_t k = std::min(matrix.rows(), matrix.columns());
  Svd svd{Matrix::unfilled(matrix.rows(), k, context), std::vector<double>(k),
          Matrix::unfilled(k, matrix.columns(), context)};
  run_svd(matrix, svd, context);
  return svd;
}

void extend_qr(double* triangle, Dense<double> rows) {
  const size_t width = rows.rows;
  const size_t block = std::min<size_t>(width, 32);
  std::vector<double> reflectors(block * width);
  std::vector<double> work(block * width);
  Integer status = 0;  // reports only invalid arguments
  call_fortran(blas_table().dtpqrt, rows.columns, width, size_t{0}, block, triangle, width,
               rows.data, rows.stride, reflectors.data(), block, work.data(), &status);
}

}  // namespace similis
