#pragma once

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "reference/integration.hpp"
#include "support/each_device.hpp"
#include "support/inputs/frame_files.hpp"
#include "support/refusal.hpp"

namespace support {

inline std::vector<double> read_result(const std::string& name, const fs::path& file = "out.h5") {
  return read_dataset(file, "/entry_0000/integrate/results/" + name);
}

/// The rows of numbers in a text file, as columns.
inline std::vector<std::vector<double>> read_columns(const fs::path& path, int skipped_lines = 0) {
  std::vector<std::vector<double>> columns;
  std::istringstream text(read_file(path));
  for (std::string line; std::getline(text, line);) {
    if (skipped_lines-- > 0 || line.starts_with('#')) continue;
    std::istringstream words(line);
    std::size_t column = 0;
    for (std::string word; words >> word; ++column) {
      columns.resize(std::max(columns.size(), column + 1));
      columns[column].push_back(std::stod(word));
    }
  }
  return columns;
}

/// A scratch folder with setup.poni and, in frames.h5, random counts on more than one tile.
class SmallFrames : public testing::Test {
 protected:
  static constexpr const char* command =
      " asterism integrate --poni setup.poni --npt 40 -o out.h5 ";

  SmallFrames() {
    write_file("setup.poni", method.calibration.text());
    write_packed("frames.h5", frames);
  }

  /// Runs `command` with these flags, which must give what `method` makes of `frames`.
  void expect_right_patterns(const std::string& flags) const {
    SCOPED_TRACE(variables + flags);
    fs::remove("out.h5");
    start(variables + command + flags);
    const reference::Curves expected = method.integrate(frames);
    EXPECT_LT(worst_error(read_result("data"), expected.intensities.values, 1), 1e-6);
    EXPECT_LT(worst_error(read_result("data_errors"), expected.errors.values, 1), 1e-5);
    EXPECT_LT(worst_error(read_result("count"), expected.counts.values, 1e-3), 1e-6);
  }

  Scratch scratch;
  std::string variables;
  std::string (*start)(const std::string& line) = run_ok;
  reference::Integration method;
  Stack frames = random_stack(83, 37, 3, 0, 120);
};

}  // namespace support
