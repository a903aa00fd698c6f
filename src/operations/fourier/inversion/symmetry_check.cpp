#include "operations/fourier/inversion/symmetry.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "base/log.hpp"
#include "cryo/point_group.hpp"
#include "io/core/text.hpp"

namespace asterism::fourier {
namespace {

// In shells of the map. Any round particle is symmetric in the first few.
constexpr int first_tested_shell = 3;
constexpr int last_tested_shell = 12;

/// The weighted covariance of two sets of complex values. The mean of a shell, which is real, is
/// the same under every rotation and is left out.
struct ShellCovariance {
  double weight = 0, squared_weight = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;

  void add(const Sample& p, const Sample& q) {
    const double w = 1 / (1.0 / p.weight + 1.0 / q.weight);
    const std::complex<double> u = std::complex<double>(p.re, p.im) / double{p.weight};
    const std::complex<double> v = std::complex<double>(q.re, q.im) / double{q.weight};
    weight += w;
    squared_weight += w * w;
    a += w * u.real();
    b += w * v.real();
    aa += w * std::norm(u);
    bb += w * std::norm(v);
    ab += w * (u * std::conj(v)).real();
  }

  [[nodiscard]] double effective_count() const {
    return weight > 0 ? weight * weight / squared_weight : 0;
  }

  [[nodiscard]] double correlation() const {
    const double power = weight > 0 ? (aa - a * a / weight) * (bb - b * b / weight) : 0;
    // A ball has nothing but its mean.
    return power > 1e-4 * aa * bb ? (ab - a * b / weight) / std::sqrt(power) : 0;
  }
};

using Covariances = std::array<ShellCovariance, last_tested_shell + 1>;

/// The middle of the sums, which crosses the bus in place of whole slabs.
class LowResolutionSums {
 public:
  explicit LowResolutionSums(const FourierVolume& volume) : volume_(volume) {}

  /// The sum of this copy of each part.
  [[nodiscard]] std::vector<Sample> moved(std::span<const Sums> parts,
                                          const SymmetryOp& copy) const {
    const std::vector copies{copy};
    const runtime::Data<SymmetryOp> table(copies);
    std::vector<Sample> values(origins_.size() * brick_voxels);
    for (const Sums& sums : parts) {
      const runtime::Data<Brick> bricks(origins_.size());
      volume_.submit_copies(sums, table, copies, radius_, origin_table_, bricks,
                            static_cast<int>(origins_.size()));
      volume_.job().wait();
      const std::span<const Brick> fetched = bricks.fetch();
      for (std::size_t i = 0; i < values.size(); ++i)
        add_scaled(values[i], fetched[i / brick_voxels].at(static_cast<int>(i % brick_voxels)), 1);
    }
    return values;
  }

  void add_covariances(const std::vector<Sample>& a, const std::vector<Sample>& b,
                       Covariances& shells) const {
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (!(a[i].weight > 0 && b[i].weight > 0)) continue;
      const Index3 p =
          origins_[i / brick_voxels] + voxel_of<brick_edge>(static_cast<int>(i % brick_voxels));
      const auto shell = static_cast<std::size_t>(std::lround(std::sqrt(dot(p, p)) / padding_));
      if (shell >= first_tested_shell && shell < shells.size()) shells[shell].add(a[i], b[i]);
    }
  }

 private:
  const FourierVolume& volume_;
  double padding_ = volume_.geometry().padding();
  double radius_ = std::clamp(volume_.geometry().cutoff - 1.5 * padding_, 1.0,
                              (last_tested_shell + 0.5) * padding_);
  std::vector<Index3> origins_ = SlabLayout(radius_, 1).slabs.front().origins;
  runtime::Data<Index3> origin_table_{origins_};
};

SymmetryOp shifted_by(const Vec3& offset) {
  return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, offset, 1, 0, true};
}

/// The correlation under a copy, if it is plainly too low for a symmetry. `yardstick` is between
/// values that have no noise in common.
std::optional<double> broken_by(const Covariances& copy, const Covariances& yardstick) {
  double total = 0;
  double of_copy = 0;
  double of_yardstick = 0;
  double count = 0;
  for (std::size_t shell = 0; shell < copy.size(); ++shell) {
    const double signal = std::max(yardstick[shell].correlation(), 0.0);
    const double weight = signal * signal * std::sqrt(copy[shell].effective_count());
    total += weight;
    of_copy += weight * copy[shell].correlation();
    of_yardstick += weight * signal;
    count += signal > 0.3 ? copy[shell].effective_count() : 0;
  }
  const bool is_plain = count > 1000 && of_yardstick > 0.4 * total && of_copy < 0.6 * of_yardstick;
  return is_plain ? std::optional(of_copy / total) : std::nullopt;
}

std::string other_conventions(const std::string& name) {
  const std::string group = io::lower_case(name);
  if (group == "i" || (group.size() == 2 && group[0] == 'i'))
    return "; I1 to I4 differ in their axes";
  const std::string plain = group.substr(0, group.find_first_of("xy"));
  if (!cryo::is_odd_dihedral(plain)) return "";
  return group.ends_with('y') ? fmt::format("; poses from RELION need `symmetry` {}x", plain)
                              : fmt::format("; poses from cryoSPARC need `symmetry` {}y", plain);
}

}  // namespace

void check_symmetry(const RunOptions& run, const std::string& name, const FourierVolume& volume,
                    const std::vector<Sums>& parts, const SymmetryPasses& symmetry_passes) {
  if (symmetry_passes.group_tests.empty() && symmetry_passes.helix_tests.empty()) return;
  const LowResolutionSums sums(volume);
  const std::vector<Sample> plain = sums.moved(parts, shifted_by({}));
  Covariances yardstick{};
  if (parts.size() == 2) {
    sums.add_covariances(sums.moved({&parts.front(), 1}, shifted_by({})),
                         sums.moved({&parts.back(), 1}, shifted_by({})), yardstick);
  } else {
    // A shell apart, and beyond the reach of interpolation.
    const auto step = static_cast<float>(std::max(std::ceil(volume.geometry().padding()), 2.0));
    for (const Vec3& offset : {Vec3{step, 0, 0}, Vec3{0, step, 0}, Vec3{0, 0, step}})
      sums.add_covariances(plain, sums.moved(parts, shifted_by(offset)), yardstick);
  }

  const auto test = [&](const std::vector<SymmetryOp>& copies, const std::string& symmetry,
                        const std::string& advice) {
    for (const SymmetryOp& copy : copies) {
      Covariances shells{};
      sums.add_covariances(plain, sums.moved(parts, copy), shells);
      if (const std::optional<double> correlation = broken_by(shells, yardstick)) {
        return log(run, LogLevel::warning,
                   "the particles lack the symmetry {}: at low resolution their map correlates "
                   "only {:.2f} with one of its copies{}",
                   symmetry, *correlation, advice);
      }
    }
  };
  test(symmetry_passes.group_tests, name, other_conventions(name));
  test(symmetry_passes.helix_tests, "of this helix", "; check the rise, and the sign of the twist");
}

}  // namespace asterism::fourier
