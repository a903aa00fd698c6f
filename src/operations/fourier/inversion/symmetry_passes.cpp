#include "operations/fourier/inversion/symmetry.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/maths/degrees.hpp"
#include "cryo/point_group.hpp"

namespace asterism::fourier {
namespace {

bool is_on_grid(const Matrix3& m) {
  return m.cwiseAbs().rowwise().maxCoeff().minCoeff() > 1 - 1e-9;
}

SymmetryOp copy_of(const Matrix3& element) {
  const bool on_grid = is_on_grid(element);
  const Eigen::Matrix3f m = (on_grid ? Matrix3(element.array().round()) : element).cast<float>();
  const auto row = [&](int i) { return Vec3{m(i, 0), m(i, 1), m(i, 2)}; };
  return {row(0), row(1), row(2), {}, 1, 0, on_grid};
}

std::vector<SymmetryOp> convolution_with(const Blob& blob) {
  const auto reach = static_cast<int>(blob.radius);
  std::vector<SymmetryOp> copies;
  for (int z = -reach; z <= reach; ++z) {
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        SymmetryOp copy = copy_of(Matrix3::Identity());
        copy.offset = converted<float>(Index3{x, y, z});
        copy.weight = static_cast<float>(blob.at_distance(std::hypot(x, y, z)));
        if (copy.weight > 0) copies.push_back(copy);
      }
    }
  }
  return copies;
}

std::vector<SymmetryOp> helix(const FourierOptions& options, const MapGeometry& geometry) {
  std::vector<SymmetryOp> copies;
  for (int unit = -options.helical_units / 2; unit < (options.helical_units + 1) / 2; ++unit) {
    SymmetryOp& copy = copies.emplace_back(
        copy_of(rotation_about({0, 0, 1}, -unit * options.helical_twist * radians_per_degree)));
    const double turns = -unit * options.helical_rise / (geometry.pixel_size * geometry.padded_box);
    copy.z_turns = static_cast<float>(std::remainder(turns, 1));
  }
  return copies;
}

// Interpolation commutes with the elements that map the grid onto itself. Summing over those first
// leaves one copy for each coset: 12 exact and 4 interpolated ones for I2, instead of 60.
std::array<std::vector<SymmetryOp>, 2> split_group(const std::vector<Matrix3>& group) {
  std::vector<Matrix3> exact;
  std::copy_if(group.begin(), group.end(), std::back_inserter(exact), is_on_grid);
  std::vector<Matrix3> covered;
  std::vector<SymmetryOp> cosets;
  for (const Matrix3& element : group) {
    if (std::ranges::any_of(covered, std::bind_front(cryo::same_element, element))) continue;
    cosets.push_back(copy_of(element));
    for (const Matrix3& member : exact) covered.emplace_back(member * element);
  }
  std::vector<SymmetryOp> subgroup(exact.size());
  std::transform(exact.begin(), exact.end(), subgroup.begin(), copy_of);
  return {subgroup, cosets};
}

}  // namespace

SymmetryPasses plan_symmetry_passes(const FourierOptions& options, const MapGeometry& geometry,
                                    const std::vector<Matrix3>& group) {
  SymmetryPasses plan;
  const auto add = [&](const std::vector<SymmetryOp>& copies) {
    if (copies.size() < 2) return;
    plan.passes.push_back(copies);
    const auto interpolated = std::count_if(copies.begin(), copies.end(),
                                            [](const SymmetryOp& copy) { return !copy.on_grid; });
    if (interpolated == 0) return;
    plan.interpolated_shares.push_back(static_cast<double>(interpolated) /
                                       static_cast<double>(copies.size()));
  };
  if (geometry.interpolation == Interpolation::nearest) add(convolution_with(geometry.blob));
  const std::vector<SymmetryOp> units = helix(options, geometry);
  add(units);
  // After a longer step, too little of the box is the same.
  if (units.size() > 1 && std::abs(options.helical_rise) < geometry.box * geometry.pixel_size / 8)
    plan.helix_tests = {units[units.size() / 2 - 1]};
  for (std::size_t i = 1; i < group.size(); ++i) {
    if (i <= 3 || i == group.size() / 2) plan.group_tests.push_back(copy_of(group[i]));
  }
  for (const std::vector<SymmetryOp>& copies : split_group(group)) add(copies);
  return plan;
}

}  // namespace asterism::fourier
