#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "reference/regridding.hpp"
#include "support/each_device.hpp"
#include "support/inputs/frame_files.hpp"
#include "support/refusal.hpp"

namespace support {

inline std::vector<double> read_cxi(const std::string& name, const fs::path& file = "out.cxi") {
  return read_dataset(file, "/entry_1/instrument_1/detector_1/" + name);
}

/// The floats that end a .npy or MRC file.
inline std::vector<double> read_cube(const fs::path& path, int side) {
  std::vector<float> values(static_cast<std::size_t>(side * side * side));
  const std::string bytes = read_file(path);
  const std::size_t size = values.size() * sizeof(float);
  std::memcpy(values.data(), &bytes.at(bytes.size() - size), size);
  return {values.begin(), values.end()};
}

/// The share of the samples that are in another voxel; infinite if there are none.
inline double misplaced(const std::vector<double>& counts, const std::vector<double>& expected) {
  const double total = std::reduce(expected.begin(), expected.end());
  if (total == 0 || counts.size() != expected.size()) return HUGE_VAL;
  return std::transform_reduce(counts.begin(), counts.end(), expected.begin(), 0.0, std::plus(),
                               [](double a, double b) { return std::abs(a - b); }) /
         (2 * total);
}

/// The voxels that have samples, and as many as expected. A sample on a border may go either way.
template <class Count>
std::vector<bool> equally_filled(const std::vector<Count>& counts,
                                 const std::vector<double>& expected) {
  std::vector<bool> voxels(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i)
    voxels[i] = counts[i] > 0 && counts[i] == expected.at(i);
  return voxels;
}

/// A scratch folder with random frames in frames.h5, and their angles in angles.txt.
class SmallSeries : public testing::Test {
 protected:
  SmallSeries() { use(random_stack(37, 27, 9, 1, 120)); }

  void use(Stack stack, const ChunkStyle& style = {}) {
    frames = std::move(stack);
    write_packed("frames.h5", frames, style);
    method.angles.resize(static_cast<std::size_t>(frames.pages()));
    for (int i = 0; double& angle : method.angles) angle = -31 + method.angle_step * i++;
    write_file("angles.txt", fmt::format("{}", fmt::join(method.angles, "\n")));
  }

  /// Also writes the method's calibration, which the command names.
  [[nodiscard]] std::string command() const {
    if (method.calibration) write_file("setup.poni", method.calibration->text());
    return variables + " asterism regrid -o out.cxi" + method.flags();
  }

  /// Compares out.cxi with what `method` makes of `frames`.
  void expect_right_file() const { expect_volume(method.regrid(frames)); }

  static void expect_volume(const reference::Volume& expected) {
    const std::vector<double> counts = read_cxi("counts");
    const std::vector<double> means = read_cxi("data");
    const std::vector<double> mask = read_cxi("mask");
    EXPECT_LT(misplaced(counts, expected.counts), 2e-4);
    int wrong = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      wrong +=
          (counts[i] == 0) != std::isnan(means[i]) || (counts[i] == 0) != (mask[i] == 1) ? 1 : 0;
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_LT(relative_error(means, expected.means, equally_filled(counts, expected.counts)), 1e-4);
  }

  void expect_right_volume(const std::string& flags = "-i frames.h5 --angles angles.txt") const {
    SCOPED_TRACE(command() + flags);
    fs::remove("out.cxi");
    start(command() + flags);
    expect_right_file();
  }

  /// Gives the method a dark, a flat and a monitor. Returns the flags that name their files.
  std::string use_corrections() {
    const Stack images = random_stack(frames.width, frames.height, 3, 2, 40, 0.125);
    Stack dark = pages_of(images, 1, 1), flat = pages_of(images, 2, 1);
    dark(0, 3, 5) = NAN;
    flat(0, 9, 11) = 0;
    flat(0, 10, 11) = -1;
    write_tiff("dark.tif", dark);
    write_tiff("flat.tif", flat);
    method.dark = dark.values;
    method.flat = flat.values;
    // Amperes, as from an ionisation chamber.
    method.monitor = random_stack(frames.pages(), 1, 1, 5, 50, 1e-12).values;
    write_file("monitor.txt", fmt::format("{}", fmt::join(method.monitor, "\n")));
    return " --dark dark.tif --flat flat.tif --monitor monitor.txt";
  }

  /// A rocking curve 1.5 m from the sample, where q is some 17,000 voxels long.
  void use_arm(int count = 9) {
    method.calibration = {55e-6, 55e-6, 1.5, 7e-4, 9e-4, 0.21, -0.6, 0.05};
    method.axis = {-1, 0, 0};
    method.angle_step = 0.007;
    use(random_stack(37, 27, count, 1, 120));
    method.centre = method.q_of(frames, 12.2, 19.7, method.angles.at(method.angles.size() / 2));
    method.size = {44, 35, 30};
  }

  Scratch scratch;
  std::string variables;
  std::string (*start)(const std::string& line) = run_ok;
  reference::Regridding method;
  Stack frames;
};

}  // namespace support
