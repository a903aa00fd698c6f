#include <numbers>

#include "support/small_job.hpp"

namespace {

using reference::Point;
using support::expect_refusal;

// The axis times the angle, of a turn by less than 180 degrees.
Point rotation_vector(const reference::Rotation& r) {
  const double angle = std::acos((r[0][0] + r[1][1] + r[2][2] - 1) / 2);
  const double factor = angle / (2 * std::sin(angle));
  return {factor * (r[2][1] - r[1][2]), factor * (r[0][2] - r[2][0]), factor * (r[1][0] - r[0][1])};
}

class Cryosparc : public support::SmallJob {
 protected:
  /// The scene as cryoSPARC would give it, aligned on images that were binned by two.
  void write_particles(double trefoil = 0, std::uint32_t halves = 2) const {
    constexpr double radians = std::numbers::pi / 180;
    const reference::Group& group = scene.groups.front();
    std::string fields;
    std::string records;
    for (std::uint32_t i = 0; const reference::Shot& s : scene.shots) {
      fields = "('blob/path', '|S20'), ('blob/idx', '<u4'), ('alignments3D/split', '>u4'), ";
      records += std::string(">particles1.mrcs").append(4, 0) + support::bytes_of(i) +
                 support::bytes_of(i / 2 % halves, true);
      const auto add = [&](const std::string& name, const std::vector<double>& values) {
        fields += fmt::format("('{}', '<f8'{}), ", name,
                              values.size() > 1 ? fmt::format(", ({},)", values.size()) : "");
        for (const double value : values) records += support::bytes_of(value);
      };
      const Point pose = rotation_vector(s.to_volume());
      add("blob/psize_A", {group.pixel});
      add("alignments3D/pose", {pose.begin(), pose.end()});
      add("alignments3D/shift", {s.shift[0] / 2, s.shift[1] / 2});
      add("alignments3D/psize_A", {2 * group.pixel});
      add("ctf/accel_kv", {group.kilovolts});
      add("ctf/cs_mm", {group.cs});
      add("ctf/amp_contrast", {group.contrast});
      add("ctf/df1_A", {s.defocus_u});
      add("ctf/df2_A", {s.defocus_v});
      add("ctf/df_angle_rad", {s.defocus_angle * radians});
      add("ctf/phase_shift_rad", {s.phase_shift * radians});
      add("ctf/bfactor", {s.b_factor});
      add("ctf/scale", {s.scale});
      add("ctf/trefoil_A", {0, trefoil});
      ++i;
    }
    const std::string header =
        fmt::format("{{'descr': [{}], 'fortran_order': False, 'shape': ({},), }}\n", fields,
                    scene.shots.size());
    support::write_file("particles.cs",
                        std::string("\x93NUMPY\1\0", 8) +
                            support::bytes_of(static_cast<std::uint16_t>(header.size())) + header +
                            records);
  }
};

TEST_F(Cryosparc, GivesTheMapAndTheHalvesOfTheSameParticlesInAStarFile) {
  write_particles();
  support::run_ok("reconstruct_fourier -i particles.cs --ctf --half-maps -o cs.mrc");
  expect_right_map("", "--half-maps");
  for (const std::string part : {"", "_half1", "_half2"}) {
    EXPECT_LT(support::relative_error(support::read_cube("cs" + part + ".mrc"),
                                      support::read_cube("map" + part + ".mrc")),
              1e-4)
        << part;
  }
}

TEST_F(Cryosparc, ASplitOfZerosIsNoSplit) {
  write_particles(0, 1);
  const std::string line = "reconstruct_fourier -i particles.cs --ctf --half-maps -o ";
  EXPECT_THAT(support::run(line + "a.mrc").err, testing::HasSubstr("has no half sets"));
  support::run_ok(line + "b.mrc --ignore-columns alignments3D/split");
  EXPECT_LT(
      support::relative_error(support::read_cube("a_half2.mrc"), support::read_cube("b_half2.mrc")),
      1e-5);
}

TEST_F(Cryosparc, RefusesWhatItCannotApplyOrRead) {
  const std::string line = "reconstruct_fourier -i particles.cs --ctf -o map.mrc";
  write_particles(25);
  expect_refusal(line, {"row 1", "--ignore-columns ctf/trefoil_A"});
  EXPECT_EQ(support::run(line + " --ignore-columns ctf/trefoil_A").status, 0);
  support::fs::resize_file("particles.cs", support::fs::file_size("particles.cs") - 1);
  expect_refusal(line, {"particles.cs is truncated"});
  support::write_file("particles.cs", "PK\3\4 and so on");
  expect_refusal(line, {"not a NumPy array"});
}

}  // namespace
