#include "solvers/algebra.hpp"

#include <numeric>

#include "codelets/algebra/tasks.hpp"

namespace asterism::solvers {
namespace {

using algebra::CombineTask;
using runtime::Ref;

algebra::SlabSides sides_of(const SlabArray& volume, std::size_t i) {
  const std::vector<ArrayPiece>& slabs = volume.pieces;
  return {slabs[i].sides[1], slabs[i].sides[0], slabs[i].sides[2],
          i > 0 ? slabs[i - 1].sides[2] : 0, i + 1 < slabs.size() ? slabs[i + 1].sides[2] : 0};
}

std::array<Ref<float>, 3> slab_of(const VectorField& q, std::size_t i) {
  return {q[0].pieces[i], q[1].pieces[i], q[2].pieces[i]};
}

void run_algebra(bool takes_differences, runtime::Job& job, double scale) {
  constexpr int side = 64;
  const int depth = std::clamp(static_cast<int>((takes_differences ? 25 : 100) * scale), 1, 4096);
  const auto make = [&] {
    SlabArray array{{{nullptr, 0, {side, side, depth}}}};
    array.pieces[0].values = std::make_shared<runtime::Data<float>>(array.pieces[0].size());
    Algebra::fill(job, array, 1);
    return array;
  };
  runtime::Ranks alone(nullptr);
  Algebra algebra(job, alone);
  const SlabArray u = make();
  const VectorField q = {make(), make(), make()};
  for (int i = 0; i < 3; ++i) {
    if (takes_differences) {
      algebra.add_gradient(q, 1, u, 1);
      algebra.subtract_divergence(u, q);
      continue;
    }
    algebra.add(u, 1, 1, q[0]);
    job.submit(
        algebra::TransposeTask{{u.pieces[0],
                                0,
                                q[1].pieces[0],
                                0,
                                false,
                                {side, side, depth, side, side * side, side, side * side, 1}}});
    algebra.dot(u, q[1]);
  }
  job.wait();
}

}  // namespace

void Algebra::fill(runtime::Job& job, const SlabArray& y, float value) {
  for (const ArrayPiece& piece : y.pieces)
    job.submit(CombineTask{{piece, {}, {}, {.constant = value, .count = piece.size()}}});
}

void Algebra::add(const SlabArray& y, double keep, double factor, const SlabArray& x,
                  const ValueBounds& bounds) {
  algebra::Combination shape{.keep = static_cast<float>(keep),
                             .factor = static_cast<float>(factor),
                             .low = bounds.low,
                             .high = bounds.high};
  for (std::size_t i = 0; i < y.pieces.size(); ++i) {
    shape.count = y.pieces[i].size();
    job_.submit(CombineTask{{y.pieces[i], x.pieces[i], {}, shape}});
  }
}

void Algebra::divide(const SlabArray& y, const SlabArray& w, double offset) {
  algebra::Combination shape{.keep = 1, .offset = static_cast<float>(offset)};
  for (std::size_t i = 0; i < y.pieces.size(); ++i) {
    shape.count = y.pieces[i].size();
    job_.submit(CombineTask{{y.pieces[i], {}, w.pieces[i], shape}});
  }
}

void Algebra::add_gradient(const VectorField& q, double factor, const SlabArray& u, double radius) {
  for (std::size_t i = 0; i < u.pieces.size(); ++i) {
    const Ref<float> above = i + 1 < u.pieces.size() ? u.pieces[i + 1] : Ref<float>();
    job_.submit(
        algebra::GradientTask{{sides_of(u, i), static_cast<float>(factor),
                               static_cast<float>(radius), u.pieces[i], above, slab_of(q, i)}});
  }
}

void Algebra::subtract_divergence(const SlabArray& u, const VectorField& q) {
  for (std::size_t i = 0; i < u.pieces.size(); ++i) {
    const Ref<float> below = i > 0 ? q[2].pieces[i - 1] : Ref<float>();
    job_.submit(algebra::DivergenceTask{{sides_of(u, i), slab_of(q, i), below, u.pieces[i]}});
  }
}

double Algebra::dot(const SlabArray& x, const SlabArray& y) {
  for (std::size_t i = 0; i < x.pieces.size(); ++i) {
    if (i == sums_.size()) sums_.emplace_back(algebra::ScalarProduct::parts);
    job_.submit(algebra::ProductTask{{x.pieces[i], y.pieces[i], sums_[i], x.pieces[i].size()}});
  }
  job_.wait();
  double sum = 0;
  for (std::size_t i = 0; i < x.pieces.size(); ++i) {
    const std::span<const double> parts = sums_[i].fetch();
    sum = std::accumulate(parts.begin(), parts.end(), sum);
  }
  if (x.is_divided) sum = ranks_.sum({sum})[0];
  // The copies on ranks with different devices differ in their last bits.
  return ranks_.from_root([&] { return sum; });
}

runtime::CalibrationWorkload difference_workload() {
  return {{&algebra::GradientTask::codelet, &algebra::DivergenceTask::codelet},
          std::bind_front(run_algebra, true)};
}

runtime::CalibrationWorkload algebra_workload() {
  return {{&CombineTask::codelet, &algebra::ProductTask::codelet, &algebra::TransposeTask::codelet},
          std::bind_front(run_algebra, false)};
}

}  // namespace asterism::solvers
