// Several geometries in one curve, and a wavelength for each frame.

#include "asterism/integrate.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using support::expect_refusal;
using support::pages_of;
using support::random_stack;
using support::read_result;
using support::Stack;
using support::worst_error;
using support::write_file;
using support::write_packed;

/// Beside frames.h5 and setup.poni, a larger detector further away has other.h5 and other.poni.
class TwoDetectors : public support::SmallFrames {
 protected:
  TwoDetectors() {
    method.radial_range = other.radial_range = {3, 24};
    other.calibration = {.pixel1 = 1e-4, .pixel2 = 1e-4, .distance = 0.03, .rot1 = 0.25};
    write_file("other.poni", other.calibration.text());
    write_frames(3);
  }

  void write_frames(int count) {
    write_packed("frames.h5", frames = random_stack(83, 37, count, 0, 120));
    write_packed("other.h5", others = random_stack(70, 90, count, 0, 50), {"<u2"});
  }

  /// The ratio of all sums, each with its true solid angle.
  static std::vector<double> merged(
      const std::vector<std::pair<reference::Integration, Stack>>& parts, std::size_t cells) {
    std::vector<double> signals(cells);
    std::vector<double> normalisations(cells);
    for (const auto& [own, its_frames] : parts) {
      const reference::Calibration& c = own.calibration;
      const reference::Curves curves = own.integrate(its_frames);
      for (std::size_t i = 0; const double normalisation : curves.normalisations.values) {
        signals[i % cells] += curves.intensities.values[i] * normalisation;
        normalisations[i++ % cells] +=
            normalisation * (own.solid_angle ? c.pixel1 * c.pixel2 / c.distance / c.distance : 1);
      }
    }
    for (std::size_t i = 0; i < cells; ++i)
      signals[i] = normalisations[i] > 0 ? signals[i] / normalisations[i] : 0;
    return signals;
  }

  void expect_merged(const std::string& flags, std::size_t cells) const {
    SCOPED_TRACE(flags);
    start(variables + command + "--radial-range 3,24 -i frames.h5 -i other.h5 --poni other.poni " +
          flags);
    EXPECT_LT(
        worst_error(read_result("data"), merged({{method, frames}, {other, others}}, cells), 1),
        1e-6);
  }

  reference::Integration other;
  Stack others;
};

using Merging = support::OnEachImplementation<TwoDetectors>;
ON_EACH_IMPLEMENTATION(Merging);

TEST_P(Merging, DetectorsMergeFrameByFrameOrAllAtOnce) {
  write_frames(150);
  expect_merged("", 150 * 40);
  EXPECT_EQ(read_result("source_frame").size(), 300);
  expect_merged("--sum", 40);
  write_frames(2);
  method.solid_angle = other.solid_angle = false;
  method.sector = other.sector = {-170, 100};
  method.chi_bins = other.chi_bins = 6;
  expect_merged("--no-solid-angle --azimuth-range -170,100 --npt-azim 6", 2 * 6 * 40);
}

TEST_P(Merging, EachInputHasItsOwnCorrections) {
  for (const auto& [own, its_frames, name] :
       {std::tuple(&method, &frames, "a"), {&other, &others, "b"}}) {
    const auto image = [&, &shape = *its_frames, prefix = name](const char* kind, int least,
                                                                int most, double unit) {
      const Stack values = random_stack(shape.width, shape.height, 1, least, most, unit);
      support::write_tiff(fmt::format("{}_{}.tif", prefix, kind), values);
      return values.values;
    };
    own->mask = image("mask", 0, 1, 1);
    own->dark = image("dark", 0, 8, 0.25);
    own->flat = image("flat", 48, 80, 1 / 64.0);
  }
  const std::string images =
      "-m a_mask.tif -m b_mask.tif -d a_dark.tif -d b_dark.tif -f a_flat.tif -f b_flat.tif ";
  write_file("a.txt", "1 2 3");
  write_file("b.txt", "4 5 6");
  write_file("both.txt", "1 2 3 4 5 6");
  method.monitor = other.monitor = {1, 2, 3};
  expect_merged(images + "--monitor a.txt", 120);
  other.monitor = {4, 5, 6};
  expect_merged(images + "--monitor a.txt --monitor b.txt", 120);
  expect_merged(images + "--monitor both.txt", 120);
}

TEST_P(Merging, EachFrameOfAStackHasItsOwnPlace) {
  std::vector<std::pair<reference::Integration, Stack>> parts;
  for (int frame = 0; frame < 3; ++frame) {
    method.calibration.rot2 = 0.08 * frame;
    method.monitor = {frame + 1.0};
    write_file(fmt::format("arm_{}.poni", 9 + frame), method.calibration.text());
    parts.emplace_back(method, pages_of(frames, frame, 1));
  }
  write_file("monitor.txt", "1 2 3");
  start(variables +
        "asterism integrate -i frames.h5 --poni 'arm_*.poni' --monitor monitor.txt --npt 40 "
        "--radial-range 3,24 -o out.dat");
  EXPECT_LT(worst_error(support::read_columns("out.dat").at(1), merged(parts, 40), 1), 1e-6);

  for (int frame = 0; auto& [own, its_frame] : parts) {
    const Stack mask = random_stack(83, 37, 1, 0, frame + 1);
    own.mask = mask.values;
    support::write_tiff(fmt::format("mask{}.tif", frame), mask);
    support::write_tiff(fmt::format("frame{}.tif", frame++), its_frame);
  }
  start(variables +
        "asterism integrate -i 'frame?.tif' --poni 'arm_*.poni' --mask 'mask?.tif' --monitor "
        "monitor.txt --npt 40 --radial-range 3,24 -o out.dat");
  EXPECT_LT(worst_error(support::read_columns("out.dat").at(1), merged(parts, 40), 1), 1e-6);
}

TEST_P(Merging, EachFrameHasItsOwnWavelength) {
  write_frames(5);
  const std::vector<double> angstroms = {1, 1, 0.8, 1.25, 1};
  std::vector<double> expected;
  std::vector<double> energies;
  for (int frame = 0; const double wavelength : angstroms) {
    method.calibration.wavelength = 1e-10 * wavelength;
    const Stack own = pages_of(frames, frame, 1);
    std::ranges::copy(method.integrate(own).intensities.values, std::back_inserter(expected));
    energies.push_back(12.398419843320026 / wavelength);
    write_file(fmt::format("f{}.edf", frame++),
               support::format_edf(own, "<u4", fmt::format("Wavelength = {}e-10 ;\n", wavelength)));
  }
  write_file("wavelengths.txt", fmt::to_string(fmt::join(angstroms, "\n")));
  {
    const support::Hdf5Maker file("scan.nxs");
    file.frames("/entry/data/data", frames);
    file.numbers("/entry/instrument/monochromator/energy", energies, "keV");
    file.numbers("/lengths", {0.1, 0.1, 0.08, 0.125, 0.1}, "nm");
  }
  for (const char* flags :
       {"-i frames.h5 --wavelengths wavelengths.txt", "-i scan.nxs", "-i f?.edf",
        "-i f?.edf --wavelengths WaveLength", "-i scan.nxs --wavelengths /lengths",
        "-i frames.h5 --energies scan.nxs::/entry/instrument/monochromator/energy"}) {
    start(variables + command + "--strict --radial-range 3,24 " + flags);
    EXPECT_LT(worst_error(read_result("data"), expected, 1), 1e-6) << flags;
    EXPECT_LT(worst_error(support::read_dataset("out.h5", "/entry_0000/integrate/wavelengths"),
                          angstroms),
              1e-12);
  }
  start(variables + command + "--strict --radial-range 3,24 -i scan.nxs --frames 2");
  EXPECT_LT(worst_error(read_result("data"), std::vector(&expected[80], &expected[120]), 1), 1e-6);
  start(variables + command + "-i scan.nxs");
  const std::vector<double> counts = read_result("count");
  EXPECT_NEAR(std::reduce(counts.begin(), counts.end()), 5 * 83 * 37, 1e-3);
  expect_right_patterns("-i scan.nxs --radial-range 3,24 --wavelength 1");
}

TEST_F(TwoDetectors, AWavelengthThatOnlyJittersIsTheCalibrations) {
  {
    const support::Hdf5Maker file("scan.nxs");
    file.frames("/entry/data/data", frames);
    file.numbers("/entry/instrument/beam/incident_wavelength", {1.003, 1.0035, 1.004}, "angstrom");
  }
  expect_right_patterns("-i scan.nxs --strict --radial-range 3,24");
}

TEST_F(TwoDetectors, SeveralDarksOfOneDetectorAreAveraged) {
  const Stack darks = random_stack(83, 37, 2, 0, 9);
  for (int i = 0; i < 2; ++i) support::write_tiff(fmt::format("d{}.tif", i), pages_of(darks, i, 1));
  for (std::size_t i = 0, pixels = darks.values.size() / 2; i < pixels; ++i)
    method.dark.push_back((darks.values[i] + darks.values[pixels + i]) / 2);
  expect_right_patterns("-i frames.h5 --radial-range 3,24 -d d0.tif -d d1.tif");
}

TEST_F(TwoDetectors, UnclearWavelengthsAndDetectorsAreRefused) {
  for (int frame = 0; frame < 3; ++frame) {
    const std::string items = frame < 2 ? fmt::format("WaveLength = 1.{}e-10 ;\n", frame) : "";
    write_file(fmt::format("f{}.edf", frame),
               support::format_edf(pages_of(frames, frame, 1), "<u4", items));
    for (const auto& [name, start] : {std::pair("nm", "0.10"), {"angstrom", "1.0"}}) {
      write_file(fmt::format("{}{}.edf", name, frame),
                 support::format_edf(pages_of(frames, frame, 1), "<u4",
                                     fmt::format("WaveLength = {}{} ;\n", start, 2 * frame)));
    }
  }
  {
    const support::Hdf5Maker file("lists.h5");
    file.numbers("/good", {12000, 12100, 12200}, "eV");
    file.numbers("/bad", {12, 12.1, 12.2}, "furlong");
  }
  write_file("named.poni", support::replaced(other.calibration.text(), "Detector: Detector",
                                             "Detector: Pilatus100k"));
  write_file("huge.json", std::string((1 << 20) - 1, ' ') + "{}");
  write_file("large.json", std::string((1 << 20) - 2, ' ') + "{}");
  for (const auto& [flags, message, valid] : std::vector<std::array<std::string, 3>>{
           {"-i f?.edf", "f2.edf states none", "-i f?.edf --wavelength 1"},
           {"-i nm?.edf", "but the calibration's is 1 Å", "-i angstrom?.edf"},
           {"-i frames.h5 other.h5 other.poni", "repeat --poni",
            "-i frames.h5 other.h5 --poni other.poni"},
           {"-i frames.h5 --energies lists.h5::/bad", "has the unit 'furlong'",
            "-i frames.h5 --energies lists.h5::/good"},
           {"-i frames.h5 --frames 0,2 --poni named.poni", "different detectors",
            "-i frames.h5 --frames 0,2 --poni other.poni"},
           {"-i frames.h5 --poni other.poni --follow", "cannot be merged",
            "-i frames.h5 --follow --frames 0,3"},
           {"-i frames.h5 --config huge.json", "at most 1 MiB",
            "-i frames.h5 --config large.json"}}) {
    expect_refusal(command + flags, {message});
    support::run_ok(command + valid);
  }
}

TEST_F(TwoDetectors, WhatAStreamCannotTakeIsRefused) {
  asterism::Runtime runtime;
  const asterism::Array batch(frames.values, 83, 37);
  const std::vector<double> none;
  const asterism::Array batch_of_none(none, 83, 37);
  const auto refusal = [&](const asterism::IntegrateOptions& options, const asterism::Array& images,
                           const std::optional<asterism::Array>& variance = {}) -> std::string {
    try {
      asterism::IntegrateStream(runtime, options, {83, 37, asterism::Element::float64})
          .add(images, {1, 2, 3}, variance);
    } catch (const asterism::InputError& error) {
      return error.what();
    }
    return "";
  };
  using testing::HasSubstr;
  asterism::IntegrateOptions options{.poni = "setup.poni"};
  EXPECT_THAT(refusal(options, batch_of_none), HasSubstr("the batch has 0 values"));
  options.sigma_clip = 3;
  EXPECT_THAT(refusal(options, batch, batch), HasSubstr("needs `error_model = hybrid`"));
  options.error_model = asterism::ErrorModel::hybrid;
  EXPECT_EQ(refusal(options, batch, batch), "");
  options.wavelengths = "list.txt";
  EXPECT_THAT(refusal(options, batch), HasSubstr("a stream"));
  options.wavelengths = {};
  options.more_calibrations.emplace_back();
  EXPECT_THAT(refusal(options, batch), HasSubstr("must all be files, or all be values"));
}

TEST_F(TwoDetectors, WhatDoesNotPairUpIsRefused) {
  write_packed("one.h5", pages_of(others, 0, 1));
  support::write_tiff("m.tif", random_stack(83, 37, 1, 0, 1));
  write_file("ev.txt", "12000 12100 12200");
  for (const auto& [flags, message] : std::map<std::string, std::string>{
           {"-i frames.h5 --poni other.poni", "2 of --poni, 1 inputs and 3 frames"},
           {"-i frames.h5 one.h5 --poni other.poni", "frames.h5 has 3 frames and one.h5"},
           {"-i frames.h5 other.h5 --poni other.poni -m m.tif", "m.tif has 37 rows"},
           {"-i frames.h5 frames.h5 --poni other.poni -m m.tif -m m.tif -m m.tif", "3 times"},
           {"-i frames.h5 --frames 0,2 --poni other.poni -m m.tif -m m.tif", "input of its own"},
           {"-i frames.h5 --monitor ev.txt --monitor ev.txt", "expected it once"},
           {"-i frames.h5 --energies ev.txt", "is 12000 for frame 0 of frames.h5"},
           {"-i frames.h5 --energy 9000", "not in range"},
           {"-i frames.h5 --energies ev.txt --wavelength 1", "exclude each other"}})
    expect_refusal(command + flags, {message});
  support::run_ok(command + std::string("-i frames.h5 one.h5 --poni other.poni --sum"));
  support::run_ok(command + std::string("-i frames.h5 frames.h5 --poni other.poni -m m.tif"));
}

}  // namespace
