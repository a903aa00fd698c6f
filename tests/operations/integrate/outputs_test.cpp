#include <nlohmann/json.hpp>

#include "asterism/integrate.hpp"
#include "io/beamline/poni.hpp"
#include "io/hdf5/hdf5.hpp"
#include "support/jobs/small_frames.hpp"
#include "support/ranks.hpp"

namespace {

using support::read_columns;
using support::read_file;
using support::read_result;
using support::run_ok;
using support::worst_error;
using testing::HasSubstr;

using IntegratedFiles = support::SmallFrames;

const std::string to = "asterism integrate --poni setup.poni --npt 40 -o ";

TEST_F(IntegratedFiles, TextHoldsOneCurve) {
  const reference::Curves expected = method.integrate(support::pages_of(frames, 1, 1));
  for (const auto& [name, columns] :
       {std::pair("out.dat", 3U), {"out.XY", 2U}, {"out.xye", 3U}, {"out.chi", 2U}}) {
    run_ok(to + name + " -i frames.h5 --frames 1");
    const auto found = read_columns(name, name == std::string("out.chi") ? 4 : 0);
    ASSERT_EQ(found.size(), columns);
    EXPECT_LT(worst_error(found[1], expected.intensities.values), 1e-6);
  }
  EXPECT_LT(worst_error(read_columns("out.dat")[2], expected.errors.values), 1e-6);
  EXPECT_THAT(read_file("out.dat"), HasSubstr("\n# Distance: 0.02\n"));
  EXPECT_THAT(read_file("out.chi"), HasSubstr("\nq_nm^-1\nIntensity\n40\n"));
}

TEST_F(IntegratedFiles, APatternGivesAFileForEachFrame) {
  run_ok(to + "curve-%02d.xy -i frames.h5 --frames 1,3 --preview curve.png");
  EXPECT_LT(worst_error(read_columns("curve-02.xy")[1],
                        method.integrate(support::pages_of(frames, 2, 1)).intensities.values),
            1e-6);
  EXPECT_TRUE(read_file("curve.png").starts_with("\x89PNG"));
}

TEST_F(IntegratedFiles, ANameWithALineEndStaysInTheHeader) {
  support::fs::copy("frames.h5", "a\n1 2 \"\xff.h5");
  for (const auto& [name, skipped] : {std::pair("out.dat", 0), {"out.chi", 4}}) {
    run_ok(to + name + " -i a*.h5 --frames 0");
    EXPECT_EQ(read_columns(name, skipped)[0].size(), 40U);
  }
}

TEST_F(IntegratedFiles, NexusLeadsToTheCurvesAndKeepsSumsAndSettings) {
  run_ok(to +
         "out.h5 -i frames.h5 --variance-floor 1 --npt-azim 5 --normalization-factor 4 --preview "
         "cake.png");
  const asterism::io::Hdf5File file("out.h5");
  support::fs::path group = "/";
  while (!file.attribute(group, "default").empty()) group /= file.attribute(group, "default");
  EXPECT_EQ(file.attribute(group, "NX_class"), "NXdata");
  EXPECT_THAT(file.shape_of(group / file.attribute(group, "signal")),
              testing::ElementsAre(3, 5, 40));

  std::vector<double> intensities = read_result("sum_signal");
  std::vector<double> errors = read_result("sum_variance");
  for (std::size_t i = 0; const double normalisation : read_result("sum_normalization")) {
    intensities[i] /= std::max(normalisation, 1e-300);
    errors[i] = std::sqrt(errors[i]) / std::max(normalisation, 1e-300);
    ++i;
  }
  EXPECT_LT(worst_error(read_result("data"), intensities), 1e-7);
  EXPECT_LT(worst_error(read_result("data_errors"), errors), 1e-7);

  const auto settings =
      nlohmann::json::parse(file.text("/entry_0000/integrate/configuration/data"));
  EXPECT_EQ(settings["nbpt_azim"], 5);
  EXPECT_EQ(settings["normalization_factor"], 4);
  support::write_file("kept.poni", file.text("/entry_0000/integrate/poni/data"));
  EXPECT_EQ(asterism::io::read_poni("kept.poni").rotation, (std::array{0.1, -0.07, 0.3}));
}

TEST_F(IntegratedFiles, CurvesAreNamedAfterTheirInputs) {
  support::write_eiger("run", frames, 2, 2);
  support::write_packed("5%d.0.h5", support::pages_of(frames, 1, 1));
  run_ok(to + "curves/ -i run_master.h5 5%d.0.h5 --frames 2,4");
  run_ok(to + "'curves/{name}-%02d.xye' -i run_master.h5 --frames 1");
  run_ok(to + "'curves/sum_{name}.xy' -i run_master.h5 frames.h5 --sum");
  EXPECT_THAT(support::files_in("curves"),
              testing::ElementsAre(HasSubstr("5%d.0.dat"), HasSubstr("run-01.xye"),
                                   HasSubstr("run_0002.dat"), HasSubstr("sum_frames.xy"),
                                   HasSubstr("sum_run.xy")));
  EXPECT_EQ(read_columns("curves/5%d.0.dat"), read_columns("curves/run-01.xye"));
  EXPECT_THAT(read_file("curves/run_0002.dat"), HasSubstr("of frame 2 of run_master.h5:"));
  EXPECT_LT(
      worst_error(read_columns("curves/sum_run.xy")[1], read_columns("curves/sum_frames.xy")[1]),
      1e-9);
  support::expect_refusal(to + "curves/ -i frames.h5 frames.h5", {"both named"});
}

TEST_F(IntegratedFiles, EachRowNamesItsSource) {
  support::write_eiger("run", frames, 2, 2);
  run_ok(to + "out.h5 -i run_master.h5 frames.h5::/entry/data/data --frames 1,5");
  EXPECT_THAT(read_result("source_frame"), testing::ElementsAre(1, 2, 0, 1));
  const std::string second = "frames.h5::/entry/data/data";
  EXPECT_THAT(asterism::io::Hdf5File("out.h5").texts("/entry_0000/integrate/results/source_file"),
              testing::ElementsAre("run_master.h5", "run_master.h5", second, second));
}

TEST_F(IntegratedFiles, ASumIsTheCurveOfTheAddedFramesOverTheirMonitors) {
  frames = support::random_stack(83, 37, 150, 0, 3);
  support::write_packed("frames.h5", frames);
  support::Stack total = support::random_stack(83, 37, 1, 0, 3, 0);
  std::string monitors;
  method.monitor = {0};
  for (int frame = 0; frame < frames.pages(); ++frame) {
    monitors += fmt::format("{}\n", frame % 4);
    method.monitor[0] += frame % 4;
    for (int i = 0; frame % 4 != 0 && i < 83 * 37; ++i) total(0, 0, i) += frames(frame, 0, i);
  }
  support::write_file("monitor.txt", monitors);
  const reference::Curves expected = method.integrate(total);
  for (const int ranks : {0, asterism::runtime::built_with_mpi ? 2 : 0}) {
    run_ok(support::on_ranks(ranks) + to + "out.dat -i frames.h5 --sum --monitor monitor.txt");
    EXPECT_LT(worst_error(read_columns("out.dat")[1], expected.intensities.values), 1e-6);
    EXPECT_LT(worst_error(read_columns("out.dat")[2], expected.errors.values), 1e-6);
  }
}

TEST_F(IntegratedFiles, AStreamSumsEachBatchAndEmptiesACurveWithoutBeam) {
  asterism::Runtime runtime;
  for (const bool sum : {false, true}) {
    asterism::IntegrateStream stream(runtime, {.poni = "setup.poni", .radial_bins = 40, .sum = sum},
                                     {83, 37, asterism::Element::float64});
    const std::vector<float> found =
        stream.add(asterism::Array(frames.values, 83, 37), {0, 1, 0}).intensities;
    std::vector<double> expected =
        method.integrate(support::pages_of(frames, 1, 1)).intensities.values;
    if (!sum) {
      expected.insert(expected.begin(), 40, 0);
      expected.resize(120);
    }
    EXPECT_LT(support::relative_error(found, expected), 1e-6);
  }
}

TEST_F(IntegratedFiles, EmptyBinsHoldTheValueAskedFor) {
  run_ok(to + "out.dat -i frames.h5 --frames 0 --radial-range 0,100 --empty nan");
  EXPECT_TRUE(std::isnan(read_columns("out.dat")[1].back()));
  run_ok(to + "out.dat -i frames.h5 --frames 0 --radial-range 0 100 --empty -1");
  EXPECT_EQ(read_columns("out.dat")[2].back(), -1);
}

}  // namespace
