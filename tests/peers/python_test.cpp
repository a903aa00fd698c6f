// Against ASTRA and pyFAI themselves, which scripts/test installs.

#include <cstring>

#include "support/inputs/cone_scan.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using support::relative_error;
using support::run_ok;

class PythonPeers : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("ASTERISM_TEST_PYTHON") == nullptr)
      GTEST_SKIP() << "ASTERISM_TEST_PYTHON is not set";
  }

  static void run_script(const std::string& script, const std::string& arguments) {
    run_ok(fmt::format("\"$ASTERISM_TEST_PYTHON\" '{}' {}",
                       (support::source_folder() / script).string(), arguments));
  }

  /// Of scan.h5. ASTRA's rows run against ours.
  static std::vector<float> slices_by_astra(const std::string& method) {
    run_ok("asterism simulate scan --width 128 --height 2 --views 180 --counts 60000 -o scan.h5");
    run_script("benchmarks/astra_slices.py", method + " scan.h5 slices.raw");
    return read_floats("slices.raw");
  }

  /// ASTRA's FP3D or FDK of these values, for a volume of that size.
  static std::vector<float> on_astras_gpu(const std::string& method, const support::Stack& given,
                                          const std::array<int, 3>& size,
                                          const support::Rays& rays) {
    const std::vector<float> values(given.values.begin(), given.values.end());
    support::write_file(
        "in.raw", {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
    support::write_tiff("in.tif", given);
    support::write_vectors("vectors.txt", rays);
    run_script("tests/peers/astra_on_gpu.py",
               fmt::format("{} in.raw out.raw vectors.txt {} {} {}", method, fmt::join(size, " "),
                           rays.columns, rays.rows));
    return read_floats("out.raw");
  }

  static std::vector<float> read_floats(const std::string& name) {
    const std::string bytes = support::read_file(name);
    std::vector<float> values(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

 private:
  support::Scratch scratch_;
};

// ASTRA's projector interpolates otherwise, which leaves a few per cent at edges. A centre that is
// half a pixel off must not pass for that.
TEST_F(PythonPeers, AstraGivesTheSameFilteredBackprojection) {
  const std::vector<float> theirs = slices_by_astra("FBP");
  const auto error_at = [&](double centre) {
    run_ok(
        fmt::format("asterism backproject -i scan.h5 --center {} --padding zero --y-region "
                    "63.5,-64,-1 -o out.tif",
                    centre));
    return relative_error(support::read_tiff("out.tif").values, theirs);
  };
  constexpr double tolerance = 0.05;
  EXPECT_LT(error_at(64), tolerance);
  EXPECT_GT(error_at(64.5), tolerance);
}

TEST_F(PythonPeers, AstraGivesTheSameSweepOfSart) {
  const std::vector<float> theirs = slices_by_astra("SART");
  const auto error_at = [&](double centre) {
    run_ok(fmt::format("asterism sart -i scan.h5 --center {} --sweeps 1 -o out.tif", centre));
    return relative_error(support::read_tiff("out.tif").values, theirs);
  };
  constexpr double tolerance = 0.05;
  EXPECT_LT(error_at(64), tolerance);
  EXPECT_GT(error_at(64.5), tolerance);
}

TEST_F(PythonPeers, AstraGivesTheSameSweepOfSartOnTheGpu) {
  REQUIRE_GPU();
  const std::vector<float> theirs = slices_by_astra("SART_CUDA");
  const auto error_at = [&](double centre) {
    run_ok(fmt::format(
        "ASTERISM_DEVICE=cuda asterism sart -i scan.h5 --center {} --sweeps 1 -o out.tif", centre));
    return relative_error(support::read_tiff("out.tif").values, theirs);
  };
  constexpr double tolerance = 0.05;
  RecordProperty("error", std::to_string(error_at(64)));
  EXPECT_LT(error_at(64), tolerance);
  EXPECT_GT(error_at(64.5), tolerance);
}

// ASTRA's textures keep 8 bits of each weight.
TEST_F(PythonPeers, AstraGivesTheSameConeBeamProjectionsOnTheGpu) {
  REQUIRE_GPU();
  const support::Stack volume =
      reference::sample_spheres(support::chiral_spheres(), {{64, 60, 56}});
  for (const double lean : {0.0, 0.2}) {
    const auto rays = support::Rays::circle(
        support::Rays::Shape::cone, 70, 50,
        {{{3, -150, 20 * lean}, {-4, 75, 2}, {1.5, 0.1, lean}, {-lean, 0, 1.4}}},
        support::even_angles(11, 360));
    const std::vector<float> theirs = on_astras_gpu("FP3D", volume, {64, 60, 56}, rays);
    run_ok(
        "ASTERISM_DEVICE=cuda asterism forward -i in.tif --geometry cone_vec --vectors vectors.txt "
        "--detector 70,50 --voxel-size 1 -o out.tif");
    const double error = relative_error(support::read_tiff("out.tif").values, theirs);
    RecordProperty(fmt::format("error{}", lean), std::to_string(error));
    EXPECT_LT(error, 0.005);
  }
}

TEST_F(PythonPeers, AstraGivesTheSameFdkOnTheGpu) {
  REQUIRE_GPU();
  const support::ConeScan scan;
  const std::vector<float> theirs =
      on_astras_gpu("FDK", scan.line_integrals(), {64, 64, 24}, scan.rays());
  run_ok(
      "ASTERISM_DEVICE=cuda asterism backproject -i in.tif --line-integrals --geometry cone_vec "
      "--vectors vectors.txt --padding zero -o out.tif");
  const double error = support::error_inside(support::read_tiff("out.tif"),
                                             {64, 64, {theirs.begin(), theirs.end()}});
  RecordProperty("error", std::to_string(error));
  EXPECT_LT(error, 0.01);
}

TEST_F(PythonPeers, PyfaiGivesTheSameCurves) {
  run_ok("asterism simulate frames --shape 200,180 -n 1 --counts 500 -o powder_master.h5");
  run_script("tests/peers/pyfai_reference.py", "powder_master.h5 powder.poni");
  for (const auto& [split, tolerance] : {std::pair("no", 1e-6), {"bbox", 2e-4}, {"full", 2e-4}}) {
    run_ok(fmt::format(
        "asterism integrate -i powder_master.h5 --poni powder.poni --npt 100 --unit 2th_deg "
        "--polarization 0.95 --variance-floor 1 --split {} -o out.dat",
        split));
    const auto theirs = support::read_columns(fmt::format("{}.txt", split));
    const auto ours = support::read_columns("out.dat");
    for (std::size_t column = 0; column < 3; ++column)
      EXPECT_LT(support::worst_error(ours.at(column), theirs.at(column)), tolerance)
          << split << column;
  }
}

class PyfaiMethods : public PythonPeers, public testing::WithParamInterface<std::string> {};

TEST_P(PyfaiMethods, GiveTheSameCurves) { run_script("tests/peers/pyfai_methods.py", GetParam()); }

INSTANTIATE_TEST_SUITE_P(Of, PyfaiMethods,
                         testing::Values("merging", "median", "variance", "logarithm", "config"),
                         [](const auto& each) { return each.param; });

// The writer is h5py, in a process of its own.
class RunningScan : public PyfaiMethods {};

TEST_P(RunningScan, IsFollowed) { run_script("tests/peers/running_scan.py", GetParam()); }

INSTANTIATE_TEST_SUITE_P(With, RunningScan,
                         testing::Values("half_written_frames", "fast_writer",
                                         "lagging_monitor_and_energy", "lines_of_a_mesh",
                                         "late_energy_scan", "moved_and_rewritten_files",
                                         "eiger_files", "files_of_a_pattern", "folder", "failures"),
                         [](const auto& each) { return each.param; });

}  // namespace
