#pragma once

#include "support/jobs/small_frames.hpp"

namespace support {

/// A scratch folder in which frames are integrated into one bin: the mean of their valid pixels.
class OneBin : public testing::Test {
 protected:
  static constexpr const char* command =
      " asterism integrate --poni setup.poni --no-solid-angle --split no --npt 1 -o out.h5 ";

  OneBin() { calibrate("Detector", 1e-4); }

  static void calibrate(const std::string& detector, double pixel) {
    const reference::Calibration calibration{.pixel1 = pixel, .pixel2 = pixel, .distance = 0.2};
    write_file("setup.poni", calibration.text() + "Detector: " + detector);
  }

  static Stack even_frames(double value, int pages = 1, int width = 40, int height = 32) {
    return {width, height, std::vector(static_cast<std::size_t>(width * height * pages), value)};
  }

  /// The means must be these, and the log have these parts.
  void expect_means(const std::string& flags, const std::vector<double>& means,
                    const std::vector<std::string>& parts = {}) const {
    SCOPED_TRACE(variables + flags);
    const Outcome outcome = run(variables + command + flags);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LT(worst_error(read_result("data"), means), 1e-6)
        << testing::PrintToString(read_result("data")) << outcome.err;
    for (const std::string& part : parts) EXPECT_THAT(outcome.err, testing::HasSubstr(part));
  }

  static double mean_of(const Stack& frame) {
    return std::reduce(frame.values.begin(), frame.values.end()) /
           static_cast<double>(frame.values.size());
  }

  Scratch scratch;
  std::string variables;
  std::string (*start)(const std::string& line) = run_ok;
};

}  // namespace support
