#pragma once

#include <fmt/format.h>

#include <cmath>

#include "support/inputs/stacks.hpp"
#include "support/refusal.hpp"

namespace support {

inline std::vector<double> even_angles(int views, double range) {
  std::vector<double> angles(static_cast<std::size_t>(views));
  for (int view = 0; double& angle : angles) angle = range * view++ / views;
  return angles;
}

/// Random counts, which leave a misplaced sample nowhere to hide.
struct RawScan {
  Stack views;
  Stack flats;
  Stack darks;
  std::vector<double> angles;

  RawScan(int width, int height, std::vector<double> its_angles)
      : views(random_stack(width, height, static_cast<int>(its_angles.size()), 40, 220)),
        flats(random_stack(width, height, 3, 200, 250)),
        darks(random_stack(width, height, 2, 5, 15)),
        angles(std::move(its_angles)) {}

  [[nodiscard]] Stack transmissions() const {
    Stack result = views;
    for (int pixel = 0; pixel < views.width * views.height; ++pixel) {
      const double dark = (darks(0, 0, pixel) + darks(1, 0, pixel)) / 2;
      const double flat = (flats(0, 0, pixel) + flats(1, 0, pixel) + flats(2, 0, pixel)) / 3;
      for (int view = 0; view < views.pages(); ++view)
        result(view, 0, pixel) = (views(view, 0, pixel) - dark) / (flat - dark);
    }
    return result;
  }

  void write_dxchange(const fs::path& path, const std::vector<hsize_t>& chunk = {}) const {
    const Hdf5Maker file(path);
    file.frames("/exchange/data", views, H5T_STD_U16LE, chunk);
    file.frames("/exchange/data_white", flats);
    file.frames("/exchange/data_dark", darks);
    file.numbers("/exchange/theta", angles);
  }
};

inline Stack minus_log(Stack stack) {
  for (double& value : stack.values) value = -std::log(value);
  return stack;
}

/// One slice for each row of the detector, on the default grid.
inline reference::Backprojection whole_volume(const Stack& views, double centre) {
  const reference::Places across{-(views.width - 1) / 2.0, 1, views.width};
  reference::Backprojection method{across, across, {}};
  for (int row = 0; row < views.height; ++row)
    method.slices.push_back({row + 0.5 - views.height / 2.0, centre, views.height / 2.0});
  return method;
}

/// A scratch folder with scan.h5.
class SmallScan : public testing::Test {
 protected:
  static constexpr const char* command = " asterism backproject --center 11.3 -o out.tif ";

  SmallScan() { scan.write_dxchange("scan.h5"); }

  [[nodiscard]] Stack slices_of(const Stack& line_integrals) const {
    return reference::backproject(line_integrals, scan.angles, whole_volume(scan.views, 11.3));
  }

  /// Runs `command` with these flags, which must give the slices of `scan`.
  void expect_right_slices(const std::string& flags) const {
    fs::remove("out.tif");
    run_ok(command + flags);
    EXPECT_LT(relative_error(read_tiff("out.tif"), slices_of(minus_log(scan.transmissions()))),
              1e-5)
        << flags;
  }

  Scratch scratch;
  RawScan scan{24, 20, even_angles(12, 180)};
};

}  // namespace support
