#include <numbers>

#include "support/jobs/small_job.hpp"

namespace {

using reference::Point;
using support::expect_refusal;
using testing::HasSubstr;

// The axis times the angle, of a turn by less than 180 degrees.
Point rotation_vector(const reference::Rotation& r) {
  const double angle = std::acos((r[0][0] + r[1][1] + r[2][2] - 1) / 2);
  const double factor = angle / (2 * std::sin(angle));
  return {factor * (r[2][1] - r[1][2]), factor * (r[0][2] - r[2][0]), factor * (r[1][0] - r[0][1])};
}

/// The fields of a .cs file, each with its NumPy type and its bytes in every record.
class CsFile {
 public:
  template <class Value>
  void add(const std::string& name, const std::string& type, std::size_t rows, const Value& value) {
    Field& field = fields_[name] = {type, {}};
    for (std::size_t i = 0; i < rows; ++i) field.second.push_back(value(i));
  }

  template <class Values>
  void add_numbers(const std::string& name, std::size_t rows, const Values& values) {
    const std::size_t count = values(0).size();
    add(name, count > 1 ? fmt::format("'<f8', ({},)", count) : "'<f8'", rows, [&](std::size_t i) {
      std::string bytes;
      for (const double value : values(i)) bytes += support::bytes_of(value);
      return bytes;
    });
  }

  /// The uid and the fields whose names start, or do not start, with the prefix.
  [[nodiscard]] CsFile part(const std::string& prefix, bool with_it) const {
    CsFile kept = *this;
    std::erase_if(kept.fields_, [&](const auto& field) {
      return field.first != "uid" && field.first.starts_with(prefix) != with_it;
    });
    return kept;
  }

  void write(const std::string& path, bool reversed = false, std::size_t left_out = 0) const {
    const std::size_t rows = fields_.begin()->second.second.size() - left_out;
    std::string types;
    std::string records;
    for (const auto& [name, field] : fields_)
      types += fmt::format("('{}', {}), ", name, field.first);
    for (std::size_t i = 0; i < rows; ++i) {
      for (const auto& [name, field] : fields_)
        records += field.second[reversed ? rows - 1 - i : i];
    }
    const std::string header =
        fmt::format("{{'descr': [{}], 'fortran_order': False, 'shape': ({},), }}\n", types, rows);
    support::write_file(path, std::string("\x93NUMPY\1\0", 8) +
                                  support::bytes_of(static_cast<std::uint16_t>(header.size())) +
                                  header + records);
  }

 private:
  using Field = std::pair<std::string, std::vector<std::string>>;

  std::map<std::string, Field> fields_;
};

using Numbers = std::vector<double>;
using reference::Shot;

class Cryosparc : public support::SmallJob {
 protected:
  /// The scene as cryoSPARC would give it, aligned on images that were binned by two.
  Cryosparc() {
    constexpr double radians = std::numbers::pi / 180;
    const reference::Group& group = scene.groups.front();
    // Neighbours differ only in bits that a double does not have.
    file.add("uid", "'<u8'", rows, [](std::uint64_t i) { return support::bytes_of(~i); });
    file.add("blob/path", "'|S20'", rows,
             [](auto) { return std::string(">particles1.mrcs").append(4, 0); });
    file.add("blob/idx", "'<u4'", rows,
             [](auto i) { return support::bytes_of(static_cast<std::uint32_t>(i)); });
    file.add("alignments3D/split", "'>u4'", rows,
             [](auto i) { return support::bytes_of(static_cast<std::uint32_t>(i / 2 % 2), true); });
    set("alignments3D/pose", pose_of);
    set("alignments3D/shift", [](const Shot& s) {
      return Numbers{s.shift[0] / 2, s.shift[1] / 2};
    });
    set("ctf/df1_A", [](const Shot& s) { return Numbers{s.defocus_u}; });
    set("ctf/df2_A", [](const Shot& s) { return Numbers{s.defocus_v}; });
    set("ctf/df_angle_rad", [](const Shot& s) { return Numbers{s.defocus_angle * radians}; });
    set("ctf/phase_shift_rad", [](const Shot& s) { return Numbers{s.phase_shift * radians}; });
    set("ctf/bfactor", [](const Shot& s) { return Numbers{s.b_factor}; });
    set("ctf/scale", [](const Shot& s) { return Numbers{s.scale}; });
    fill("blob/psize_A", {group.pixel});
    fill("alignments3D/psize_A", {2 * group.pixel});
    fill("ctf/accel_kv", {group.kilovolts});
    fill("ctf/cs_mm", {group.cs});
    fill("ctf/amp_contrast", {group.contrast});
    fill("ctf/trefoil_A", {0, 0});
    file.write("particles.cs");
  }

  static Numbers pose_of(const Shot& shot) {
    const Point pose = rotation_vector(shot.to_volume());
    return {pose.begin(), pose.end()};
  }

  void set(const std::string& name, const std::function<Numbers(const Shot&)>& values) {
    file.add_numbers(name, rows, [&](std::size_t i) { return values(scene.shots[i]); });
  }

  void fill(const std::string& name, const Numbers& values) {
    set(name, [&](const Shot&) { return values; });
  }

  /// Writes the file, which must give the reference's map of the scene. Returns the log.
  std::string expect_map(const std::string& flags, const reference::Method& method = {}) {
    file.write("particles.cs");
    const support::Outcome outcome = support::run(line + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LT(support::relative_error(support::read_cube("map.mrc"),
                                      reference::reconstruct(scene, method)),
              1e-4)
        << flags;
    return outcome.err;
  }

  const std::string line = "reconstruct_fourier -i particles.cs -o map.mrc ";
  std::size_t rows = scene.shots.size();
  CsFile file;
};

TEST_F(Cryosparc, GivesTheMapAndTheHalvesOfTheSameParticlesInAStarFile) {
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
  fill("alignments3D/split", {0});
  file.write("particles.cs");
  expect_refusal(line + "--subset 1", {"alignments3D/split is 0 throughout"});
  const std::string halves = "reconstruct_fourier -i particles.cs --half-maps -o ";
  EXPECT_THAT(support::run(halves + "a.mrc").err, HasSubstr("has no half sets"));
  support::run_ok(halves + "b.mrc --ignore-columns alignments3D/split");
  EXPECT_LT(
      support::relative_error(support::read_cube("a_half2.mrc"), support::read_cube("b_half2.mrc")),
      1e-5);
}

TEST_F(Cryosparc, JoinsPassthroughFilesByTheirUid) {
  const CsFile rest = file.part("blob/", false);
  rest.part("ctf/", true).write("ctf.cs", true);
  rest.part("ctf/", false).write("poses.cs");
  rest.write("fewer.cs", false, 1);
  file = file.part("blob/", true);
  expect_map("--strict --passthrough ctf.cs --passthrough poses.cs");
  expect_refusal(line, {"no field alignments3D/pose", "--passthrough"});
  expect_refusal(line + "-i poses.cs", {"--passthrough"});
  expect_refusal(line + "--passthrough fewer.cs", {"row 24", "is not in fewer.cs"});
}

TEST_F(Cryosparc, TakesEachParticlesLikeliestClass) {
  const auto is_second = [](const Shot& s) { return s.weight > 1; };
  const CsFile refined = file;
  file = file.part("alignments3D/", false);
  for (const int k : {0, 1}) {
    const std::string prefix = fmt::format("alignments_class_{}/", k);
    const auto is_own = [&](const Shot& s) { return is_second(s) == (k == 1); };
    set(prefix + "pose", [&](const Shot& s) { return is_own(s) ? pose_of(s) : Numbers{1, 2, 0}; });
    set(prefix + "shift", [&](const Shot& s) {
      return is_own(s) ? Numbers{s.shift[0], s.shift[1]} : Numbers{3, 3};
    });
    set(prefix + "class_posterior", [&](const Shot& s) { return Numbers{is_own(s) ? 0.6 : 0.4}; });
  }
  const CsFile ab_initio = std::exchange(file, refined);
  set("alignments3D_multi/pose", [&](const Shot& s) {
    Numbers both = pose_of(s);
    both.insert(is_second(s) ? both.begin() : both.end(), 3, 1.0);
    return both;
  });
  set("alignments3D_multi/shift", [&](const Shot& s) {
    return is_second(s) ? Numbers{3, 3, s.shift[0], s.shift[1]}
                        : Numbers{s.shift[0], s.shift[1], 3, 3};
  });
  set("alignments3D_multi/class_posterior", [&](const Shot& s) {
    return Numbers{0.5, is_second(s) ? 0.9 : 0.1};
  });
  const CsFile both = file;
  const CsFile multi = file.part("alignments3D/", false);

  for (const CsFile& layout : {ab_initio, multi}) {
    file = layout;
    EXPECT_THAT(expect_map(""), HasSubstr("2 classes"));
  }
  std::erase_if(scene.shots, std::not_fn(is_second));
  for (const CsFile& layout : {ab_initio, multi, both}) {
    file = layout;
    EXPECT_THAT(expect_map("--class 2 --strict"), HasSubstr("cryoSPARC's class 1"));
  }
  expect_refusal(line + "--class 0", {"cryoSPARC's class 0 is --class 1"});
}

TEST_F(Cryosparc, TakesAPixelSizeOfZeroAsNone) {
  fill("blob/psize_A", {0});
  expect_map("--sampling 3");
  expect_refusal(line, {"no pixel size", "--sampling"});
}

TEST_F(Cryosparc, NeedsAValidDefocusOnlyForTheCtf) {
  fill("ctf/df1_A", {NAN});
  file.write("particles.cs");
  support::run_ok(line + "--no-ctf");
  expect_refusal(line, {"ctf/df1_A is nan"});
}

TEST_F(Cryosparc, AppliesEachParticlesScale) {
  fill("alignments3D/alpha", {0});
  expect_map("");
  set("alignments3D/alpha", [](const Shot& s) { return Numbers{s.weight}; });
  for (Shot& shot : scene.shots) shot.scale *= shot.weight;
  expect_map("");
}

TEST_F(Cryosparc, HasTheTwoFoldAxisOfADihedralGroupOnY) {
  expect_map("--sym D3", {.symmetry = {{{0, 0, 1}, 3}, {{0, 1, 0}, 2}}});
  expect_map("--sym d3x", {.symmetry = {{{0, 0, 1}, 3}, {{1, 0, 0}, 2}}});
}

TEST_F(Cryosparc, HasABeamTiltAtAnyCs) {
  reference::Group& group = scene.groups.front();
  fill("ctf/tilt_A", {3e4, -8e4});
  for (const double cs : {2.7, 1e-4}) {
    fill("ctf/cs_mm", {cs});
    group.cs = cs;
    group.tilt = {3 / cs, -8 / cs};
    expect_map("");
  }
  fill("ctf/cs_mm", {0});
  expect_map("");
  fill("ctf/shift_A", {0.1, 0.2});
  group.tilt = {};
  EXPECT_THAT(expect_map("--ignore-columns ctf/shift_A"), HasSubstr("leaving out ctf/tilt_A too"));
}

TEST_F(Cryosparc, RefusesWhatItCannotApplyOrRead) {
  fill("ctf/trefoil_A", {0, 25});
  expect_map("--ignore-columns ctf/trefoil_A");
  expect_refusal(line, {"row 1", "--ignore-columns ctf/trefoil_A"});
  support::fs::resize_file("particles.cs", support::fs::file_size("particles.cs") - 1);
  expect_refusal(line, {"particles.cs is truncated"});
  support::write_file("particles.cs", "PK\3\4 and so on");
  expect_refusal(line, {"not a NumPy array"});
}

}  // namespace
