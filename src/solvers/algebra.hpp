#pragma once

#include <cmath>

#include "runtime/models/calibration.hpp"
#include "runtime/mpi/ranks.hpp"
#include "runtime/tasks/job.hpp"
#include "solvers/slab_array.hpp"

namespace asterism::solvers {

/// The least and the greatest value that a voxel may have.
struct ValueBounds {
  float low = -HUGE_VALF;
  float high = HUGE_VALF;
};

/// A vector for each voxel, as its x, y and z.
using VectorField = std::array<SlabArray, 3>;

/// The arithmetic on whole arrays. The first array of each call is the one that it changes, and no
/// call but dot() and norm() waits for its tasks.
class Algebra {
 public:
  Algebra(runtime::Job& job, runtime::Ranks& ranks) : job_(job), ranks_(ranks) {}

  void fill(const SlabArray& y, float value) { fill(job_, y, value); }
  static void fill(runtime::Job& job, const SlabArray& y, float value);
  /// y = keep · y + factor · x, within the bounds.
  void add(const SlabArray& y, double keep, double factor, const SlabArray& x,
           const ValueBounds& bounds = {});
  /// y /= w + offset, or 0 where that is next to nothing.
  void divide(const SlabArray& y, const SlabArray& w, double offset = 0);
  /// q += factor · ∇u, and then no vector is longer than `radius`.
  void add_gradient(const VectorField& q, double factor, const SlabArray& u, double radius);
  /// u += ∇ᵀq.
  void subtract_divergence(const SlabArray& u, const VectorField& q);

  /// Of all ranks, which get the same number.
  double dot(const SlabArray& x, const SlabArray& y);
  double norm(const SlabArray& x) { return std::sqrt(dot(x, x)); }

 private:
  runtime::Job& job_;
  runtime::Ranks& ranks_;
  /// One for each piece, so that pieces on different devices do not wait for each other.
  std::vector<runtime::Data<double>> sums_;
};

/// For the gradient and the divergence, and for the other codelets of `codelets/algebra`.
runtime::CalibrationWorkload difference_workload();
runtime::CalibrationWorkload algebra_workload();

}  // namespace asterism::solvers
