#include "operations/backproject/row_filter.hpp"

#include <bit>
#include <numbers>

#include "scan/axis/axis.hpp"

namespace asterism::backproject {
namespace {

using std::numbers::pi;

// `f` is in cycles per pixel.
double window_at(RampWindow window, double f) {
  switch (window) {
    case RampWindow::shepp_logan:
      return f == 0 ? 1 : std::sin(pi * f) / (pi * f);
    case RampWindow::cosine:
      return std::cos(pi * f);
    case RampWindow::hamming:
      return 0.54 + 0.46 * std::cos(2 * pi * f);
    case RampWindow::hann:
      return 0.5 + 0.5 * std::cos(2 * pi * f);
    case RampWindow::parzen:
      return f <= 0.25 ? 1 - 24 * f * f * (1 - 2 * f) : 2 * std::pow(1 - 2 * f, 3);
    case RampWindow::butterworth:
      return 1 / (1 + std::pow(f / 0.25, 8));
    default:
      return 1;
  }
}

}  // namespace

RowSetting::RowSetting(const BackprojectOptions& options, const scan::Scan& scan,
                       const SliceStack& geometry, int slice)
    : period(geometry.box_of({slice, 1}).tilt.cosine != 0 || options.half_acquisition ? 360 : 180),
      extended_width(scan.width),
      roll(geometry.roll_of(slice)),
      cone(geometry.cone_of(slice)) {
  if (cone != nullptr ? cone->vectors.is_offset : options.half_acquisition) {
    const double column = cone != nullptr ? cone->vectors.axis_column : geometry.centre_of(slice);
    scan::check_overlap(column, scan.width);
    extended_width += static_cast<int>(std::ceil(std::abs(scan.width - 2 * column)));
    lead = 2 * column < scan.width ? extended_width - scan.width : 0;
    if (cone == nullptr) axis = column;
  }
  length = options.filter == RampWindow::none
               ? 0
               : static_cast<int>(std::bit_ceil(static_cast<unsigned>(2 * extended_width)));
}

std::vector<float> RowSetting::column_weights(int width) const {
  return axis ? scan::overlap_weights(*axis, width, -lead, extended_width)
              : std::vector<float>(static_cast<std::size_t>(extended_width), 1);
}

std::vector<float> filter_response(RampWindow window, int length) {
  const auto size = static_cast<std::size_t>(length);
  // Summed in double: near f = 0 the terms all but cancel.
  std::vector<double> cosines(size);
  for (std::size_t i = 0; i < size; ++i)
    cosines[i] = std::cos(2 * pi * static_cast<double>(i) / length);
  std::vector<double> taps(size / 2 + 1);
  for (std::size_t n = 1; n < taps.size(); n += 2)
    taps[n] = (2 * n == size ? -1 : -2) / std::pow(pi * static_cast<double>(n), 2);

  std::vector<float> response(size);
  for (std::size_t k = 0; k <= size / 2 && size > 0; ++k) {
    double ramp = 0.25;
    for (std::size_t n = 1; n < taps.size(); n += 2) ramp += taps[n] * cosines[n * k & (size - 1)];
    response[k] = response[(size - k) % size] =
        static_cast<float>(ramp * window_at(window, static_cast<double>(k) / length) / length);
  }
  return response;
}

}  // namespace asterism::backproject
