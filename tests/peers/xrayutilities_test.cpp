// Against xrayutilities itself, which scripts/test installs.

#include "io/hdf5/hdf5.hpp"
#include "support/jobs/small_series.hpp"

namespace {

class BraggPeaks : public support::OnEachDevice {
 protected:
  /// The q of the voxels along x, y and z.
  using Axes = std::array<std::vector<double>, 3>;

  static Axes regrid(const std::string& file, const std::string& flags) {
    run_there(
        fmt::format("asterism regrid -i {0}::/frames --angles {0}::/angles -o out.cxi {1} {2}",
                    file, asterism::io::Hdf5File(file).text("/flags"), flags));
    const auto read = [](char axis) {
      return support::read_dataset("out.cxi", std::string("/entry_1/data_1/q") + axis);
    };
    return {read('x'), read('y'), read('z')};
  }

  /// Of the centre of mass of out.cxi from this q, in voxels.
  static double distance_from(const std::vector<double>& peak, const Axes& q) {
    reference::Triple moments{};
    double mass = 0;
    for (std::size_t i = 0; const double value : support::read_cxi("data")) {
      for (std::size_t axis = 0, rest = i++; axis < 3; rest /= q[axis++].size()) {
        moments[axis] +=
            value * (q[axis][rest % q[axis].size()] - peak[axis]) / (q[axis][1] - q[axis][0]);
      }
      mass += value;
    }
    return std::hypot(moments[0], moments[1], moments[2]) / mass;
  }

  /// How many of these points, as [point][axis], each voxel holds. All must be in one.
  static std::vector<double> count_points(const std::vector<double>& points, const Axes& q) {
    std::vector<double> counts(q[0].size() * q[1].size() * q[2].size());
    for (std::size_t i = 0; i < points.size(); i += 3) {
      std::size_t voxel = 0;
      for (const std::size_t axis : {2U, 1U, 0U}) {
        const auto index = static_cast<std::size_t>(
            std::lround((points[i + axis] - q[axis][0]) / (q[axis][1] - q[axis][0])));
        if (index >= q[axis].size()) return {};
        voxel = voxel * q[axis].size() + index;
      }
      ++counts[voxel];
    }
    return counts;
  }
};

ON_EACH_DEVICE(BraggPeaks);

TEST_P(BraggPeaks, LandWhereXrayutilitiesPutsThem) {
  if (std::getenv("ASTERISM_TEST_PYTHON") == nullptr)
    GTEST_SKIP() << "ASTERISM_TEST_PYTHON is not set";
  support::run_ok(
      fmt::format("\"$ASTERISM_TEST_PYTHON\" '{}'",
                  (support::source_folder() / "tests/peers/xrayutilities_peak.py").string()));
  for (const std::string name : {"arm", "poni", "inclined"}) {
    const std::string file = name + ".h5";
    const double distance =
        distance_from(support::read_dataset(file, "/peak"), regrid(file, "--empty 0"));
    EXPECT_LT(distance, 0.05) << name;

    const Axes q = regrid(file, "--oversampling-img 1 --oversampling-rot 1");
    const double share = support::misplaced(support::read_cxi("counts"),
                                            count_points(support::read_dataset(file, "/q"), q));
    EXPECT_LT(share, 2e-4) << name;
    RecordProperty(name, fmt::format("{:.2g} voxels off, {:.2g} misplaced", distance, share));
  }
}

}  // namespace
