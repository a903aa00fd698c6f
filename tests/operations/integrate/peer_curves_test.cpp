// pyFAI's own results, to the tolerances that the reference data state.

#include "codelets/detector/rays.hpp"
#include "codelets/integrate/tile.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using support::read_columns;
using support::read_result;
using support::worst_error;
using Values = std::vector<double>;

class AgainstPyfai : public support::OnEachImplementation<support::SmallFrames> {
 protected:
  void SetUp() override {
    REQUIRE_REFERENCE_DATA();
    support::fs::create_directory_symlink(support::reference_data("diffraction"), "data");
    OnEachImplementation::SetUp();
  }

  void integrate_ceria(const std::string& flags, const std::string& output = "out.h5") const {
    support::run_ok(
        fmt::format("{} asterism integrate -i data/ceo2/ceo2.cbf --poni data/ceo2/ceo2.poni --mask "
                    "data/ceo2/mask.edf.gz --polarization 0.99 -o {} {}",
                    variables, output, flags));
  }
};

ON_EACH_IMPLEMENTATION(AgainstPyfai);

double median_error(const Values& found, const Values& expected) {
  Values errors;
  for (std::size_t i = 0; i < expected.size(); ++i)
    errors.push_back(worst_error({found.at(i)}, {expected[i]}));
  std::ranges::sort(errors);
  return errors[errors.size() / 2];
}

TEST_P(AgainstPyfai, CurvesOfCeria) {
  for (const auto& [split, tolerance] : {std::pair("no", 1e-6), {"bbox", 2e-4}, {"full", 2e-4}}) {
    SCOPED_TRACE(split);
    const auto expected = read_columns(fmt::format("data/ceo2/1d_{}.txt", split));
    const std::string flags = fmt::format("--unit 2th_deg --split {}", split);
    integrate_ceria(flags + " --variance-floor 1");
    for (std::size_t column = 0; const char* name : {"radial", "data", "data_errors", "sum_signal",
                                                     "sum_normalization", "count"})
      EXPECT_LT(worst_error(read_result(name), expected[column++]), tolerance) << name;
    const Values counts = read_result("count");
    EXPECT_NEAR(std::accumulate(counts.begin(), counts.end(), 0.0), 948004, 1e-3);
    integrate_ceria(flags + " --error-model azimuthal");
    EXPECT_LT(median_error(read_result("data_errors"), expected[6]), 2e-3);
  }
}

TEST_P(AgainstPyfai, ARangeAndASector) {
  integrate_ceria("--split full --npt 500 --radial-range 10,60 --azimuth-range -30,45", "out.dat");
  const auto inner = [](const Values& all) { return Values(all.begin() + 2, all.end() - 2); };
  const auto expected = read_columns("data/ceo2/1d_full_q_range_sector.txt");
  EXPECT_LT(worst_error(read_columns("out.dat")[0], expected[0]), 1e-6);
  EXPECT_LT(worst_error(inner(read_columns("out.dat")[1]), inner(expected[1])), 5e-4);
}

TEST_P(AgainstPyfai, SigmaClipping) {
  const auto expected = read_columns("data/ceo2/clip.txt");
  integrate_ceria("--unit 2th_deg --sigma-clip 3 --error-model poisson --variance-floor 1");
  EXPECT_LT(worst_error(read_result("data"), expected[1]), 1.6e-7);
  EXPECT_LT(worst_error(read_result("data_errors"), expected[2]), 1.6e-7);
  EXPECT_EQ(read_result("count"), expected[3]);

  integrate_ceria("--unit 2th_deg --sigma-clip 3");
  EXPECT_LT(worst_error(read_result("data"), expected[4]), 1.6e-3);
  const Values counts = read_result("count");
  EXPECT_LE(std::inner_product(counts.begin(), counts.end(), expected[6].begin(), 0, std::plus(),
                               std::not_equal_to()),
            6);
}

TEST_P(AgainstPyfai, Cakes) {
  for (const std::string split : {"no", "bbox", "full"}) {
    integrate_ceria("--unit 2th_deg --npt 250 --npt-azim 72 --split " + split);
    const auto expected = [](const std::string& path) {
      return support::read_dataset("data/ceo2/cake.h5", path);
    };
    EXPECT_LT(worst_error(read_result("chi"), expected(split + "/chi"), 180), 1e-6) << split;
    EXPECT_LT(worst_error(read_result("radial"), expected(split + "/radial")), 1e-6) << split;
    EXPECT_LT(
        worst_error(read_result("data"), expected(split == "full" ? "full_exact/I" : split + "/I")),
        2e-4)
        << split;
  }
}

TEST_P(AgainstPyfai, AnEigerStackWithDarkAndFlat) {
  const auto expected = read_columns("data/stack/1d_full.txt");
  Values intensities;
  Values errors;
  for (std::size_t column = 1; column < expected.size(); ++column)
    std::ranges::copy(expected[column], std::back_inserter(column % 2 == 1 ? intensities : errors));
  support::run_ok(
      variables +
      "asterism integrate -i data/stack/stack_master.h5 --poni data/stack/stack.poni --npt 100 "
      "--dark data/stack/dark.edf --flat data/stack/flat.edf --polarization 0.95 "
      "--normalization-factor 2 --variance-floor 1 --split full -o out.h5");
  EXPECT_LT(worst_error(read_result("data"), intensities), 1e-5);
  EXPECT_LT(worst_error(read_result("data_errors"), errors), 1e-5);
}

TEST(PixelsOfPyfai, LieWhereOursDo) {
  using namespace asterism;
  REQUIRE_REFERENCE_DATA();
  const auto folder = support::reference_data("diffraction") / "poni";
  std::istringstream table(support::read_file(folder / "pixels.txt"));
  int checked = 0;
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with('#')) continue;
    SCOPED_TRACE(line);
    std::istringstream words(line);
    std::string name, q;
    integrate::Tiling frame{};
    double row = 0, column = 0, angle = 0, chi = 0, radius = 0, solid_angle = 0, polarisation = 0;
    words >> name >> frame.height >> frame.width >> row >> column >> angle >> chi >> q >> radius >>
        solid_angle >> polarisation;
    const Poni poni = io::read_poni(folder / name);
    const detector::PixelRun point{static_cast<std::size_t>(row), static_cast<std::size_t>(column),
                                   1};
    std::array<double, detector::widest_vector> found{}, found_chi{};
    const auto geometry_in = [&](const char* unit) {
      const auto geometry =
          make_geometry(poni, detector::Detector(poni), static_cast<int>(frame.width),
                        static_cast<int>(frame.height), detector::unit_named(unit));
      locate(geometry, point, found.data(), found_chi.data());
      return geometry;
    };
    const double tolerance = poni.parallax ? 2e-7 : 1e-9;
    detector::RadialGeometry geometry = geometry_in("2th_deg");
    EXPECT_NEAR(found[0], angle, tolerance);
    EXPECT_NEAR(found_chi[0], chi, tolerance);
    geometry_in("r_mm");
    EXPECT_NEAR(found[0], radius, 10 * tolerance);
    if (poni.wavelength) {
      geometry_in("q_nm^-1");
      EXPECT_NEAR(found[0], std::stod(q), 10 * tolerance);
    }
    find_responses(geometry, point, found.data());
    EXPECT_NEAR(found[0], solid_angle, 2e-7);
    geometry.corrects_solid_angle = false;
    geometry.corrects_polarization = true;
    geometry.polarization = 0.95;
    find_responses(geometry, point, found.data());
    EXPECT_NEAR(found[0], polarisation, 2e-7);
    ++checked;
  }
  EXPECT_EQ(checked, 48);
}

}  // namespace
