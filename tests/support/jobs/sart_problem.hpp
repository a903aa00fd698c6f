#pragma once

#include <fmt/ranges.h>

#include <sstream>

#include "reference/sart.hpp"
#include "support/jobs/small_scan.hpp"

namespace support {

/// Against the reference in double precision.
inline constexpr double sart_tolerance = 1e-4;

/// What `asterism sart` printed for each sweep.
inline std::vector<double> residuals_in(const std::string& out) {
  std::istringstream words(out.substr(out.find("residuals:") + 10));
  return {std::istream_iterator<double>(words), {}};
}

inline void write_vectors(const fs::path& path, const std::vector<reference::Vectors>& views) {
  std::string text;
  for (const reference::Vectors& view : views) text += fmt::format("{}\n", fmt::join(view, " "));
  write_file(path, text);
}

/// The projections of random images, with some noise so that the residual stays well above
/// rounding.
inline Stack noisy_sinograms(const reference::Sart& method, int slices) {
  Stack sinograms = method.project(random_stack(method.columns, method.rows, slices, 0, 99, 0.01));
  const Stack noise = random_stack(sinograms.width, sinograms.height, slices, 90, 110, 0.01);
  for (std::size_t i = 0; i < noise.values.size(); ++i)
    sinograms.values[i] = static_cast<float>(sinograms.values[i] * noise.values[i]);
  return sinograms;
}

/// A scratch folder with sino.tif.
class SmallSinograms : public testing::Test {
 protected:
  static constexpr int views = 12;
  static constexpr const char* command =
      " asterism sart -i sino.tif --sinogram --center 11.3 --size 20,18 -o out.tif ";

  SmallSinograms() { write_tiff("sino.tif", sinograms); }

  static Stack slices(const std::string& flags) {
    run_ok(command + flags);
    return read_tiff("out.tif");
  }

  Scratch scratch;
  reference::Sart method{.columns = 20,
                         .rows = 18,
                         .rays = 24,
                         .views = reference::vectors_of(even_angles(views, 180), {.shift = 0.7})};
  Stack sinograms = noisy_sinograms(method, 3);
};

}  // namespace support
