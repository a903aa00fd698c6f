#include "reference/sart.hpp"

#include <algorithm>
#include <numbers>

namespace reference {
namespace {

Stack filled(int width, int height, int pages, double value) {
  return {width, height,
          std::vector<double>(static_cast<std::size_t>(width * height * pages), value)};
}

bool is_on(const Stack& mask, int page, int row, int column) {
  return mask.values.empty() || mask(page % mask.pages(), row, column) != 0;
}

double integral(const Sart& s, const Stack& images, int slice, const Line& line) {
  const auto pixel = [&](int row, int column) {
    const bool is_inside = row >= 0 && row < s.rows && column >= 0 && column < s.columns;
    return is_inside && is_on(s.mask, 0, row, column) ? images(slice, row, column) : 0;
  };
  const double column = line.x / s.voxel_size + (s.columns - 1) / 2.0;
  const double row = (s.rows - 1) / 2.0 - line.y / s.voxel_size;
  const bool is_steep = std::abs(line.rise) > std::abs(line.run);
  double sum = 0;
  for (int step = 0; step < (is_steep ? s.rows : s.columns); ++step) {
    const double place = is_steep ? column - (step - row) * line.run / line.rise
                                  : row - (step - column) * line.rise / line.run;
    const int first = static_cast<int>(std::floor(place));
    const double fraction = place - first;
    sum += is_steep ? (1 - fraction) * pixel(step, first) + fraction * pixel(step, first + 1)
                    : (1 - fraction) * pixel(first, step) + fraction * pixel(first + 1, step);
  }
  return sum * s.voxel_size * std::hypot(line.run, line.rise) /
         std::abs(is_steep ? line.rise : line.run);
}

double detector_map(const Sart& s, int view, int row, int column) {
  const auto [sx, sy, dx, dy, ex, ey] = s.views[static_cast<std::size_t>(view)];
  const double x = (column - (s.columns - 1) / 2.0) * s.voxel_size;
  const double y = ((s.rows - 1) / 2.0 - row) * s.voxel_size;
  const double gx = s.is_fan ? x - sx : sx;
  const double gy = s.is_fan ? y - sy : sy;
  return ((x - dx) * gy - (y - dy) * gx) / (ex * gy - ey * gx) + (s.rays - 1) / 2.0;
}

double interpolate(const std::vector<double>& values, double place) {
  place = std::clamp(place, 0.0, static_cast<double>(values.size() - 1));
  const auto first = static_cast<std::size_t>(place);
  return std::lerp(values[first], values[std::min(first + 1, values.size() - 1)],
                   place - std::floor(place));
}

int golden_view(int k, int views) {
  const auto fraction = [](int i) { return std::fmod(0.6180339887 * i, 1); };
  int rank = 0;
  for (int other = 0; other < views; ++other) rank += fraction(other) < fraction(k) ? 1 : 0;
  return rank;
}

void correct(const Sart& s, const Stack& sinograms, int view, Stack& images) {
  const Stack ones = filled(s.columns, s.rows, 1, 1);
  Stack gains = filled(s.rays, 1, images.pages(), 0);
  for (int ray = 0; ray < s.rays; ++ray) {
    const Line line = s.ray(view, ray);
    const double length = integral(s, ones, 0, line);
    const double fade = s.fades.empty() ? 1 : s.fades[static_cast<std::size_t>(ray)];
    for (int slice = 0; slice < images.pages(); ++slice) {
      if (length <= 1e-6 * s.voxel_size || !is_on(s.ray_mask, slice, view, ray)) continue;
      gains(slice, 0, ray) = s.relaxation * fade *
                             (sinograms(slice, view, ray) - integral(s, images, slice, line)) /
                             length;
    }
  }
  for (int slice = 0; slice < images.pages(); ++slice) {
    const std::vector<double> own(&gains(slice, 0, 0), &gains(slice, 0, 0) + s.rays);
    for (int row = 0; row < s.rows; ++row) {
      for (int column = 0; column < s.columns; ++column) {
        double& value = images(slice, row, column);
        if (is_on(s.mask, 0, row, column))
          value += interpolate(own, detector_map(s, view, row, column));
        value = std::clamp(value, s.lower, s.upper);
      }
    }
  }
}

}  // namespace

std::vector<Vectors> vectors_of(const std::vector<double>& degrees, const Circle& circle) {
  std::vector<Vectors> views;
  for (const double angle : degrees) {
    const double sine = std::sin(angle * std::numbers::pi / 180);
    const double cosine = std::cos(angle * std::numbers::pi / 180);
    const auto [width, source, detector, shift] = circle;
    const double reach = source > 0 ? source : 1;
    views.push_back({reach * sine, -reach * cosine, -detector * sine + shift * width * cosine,
                     detector * cosine + shift * width * sine, width * cosine, width * sine});
  }
  return views;
}

Line Sart::ray(int view, int number) const {
  const auto [sx, sy, dx, dy, ex, ey] = views[static_cast<std::size_t>(view)];
  const double x = dx + (number - (rays - 1) / 2.0) * ex;
  const double y = dy + (number - (rays - 1) / 2.0) * ey;
  return {x, y, is_fan ? x - sx : sx, is_fan ? y - sy : sy};
}

Stack Sart::project(const Stack& images) const {
  Stack sinograms{rays, static_cast<int>(views.size()), {}};
  for (int slice = 0; slice < images.pages(); ++slice) {
    for (int i = 0; i < sinograms.height * rays; ++i)
      sinograms.values.push_back(integral(*this, images, slice, ray(i / rays, i % rays)));
  }
  return sinograms;
}

Stack Sart::iterate(const Stack& sinograms, int iterations) const {
  Stack images = filled(columns, rows, sinograms.pages(), 0);
  for (std::size_t i = 0; !start.values.empty() && i < images.values.size(); ++i)
    images.values[i] = start.values[i % start.values.size()];
  for (int i = 0; i < iterations; ++i) {
    const int view = order.empty() ? golden_view(i % sinograms.height, sinograms.height)
                                   : order[static_cast<std::size_t>(i) % order.size()];
    correct(*this, sinograms, view, images);
  }
  return images;
}

double Sart::residual(const Stack& sinograms, const Stack& images) const {
  const Stack projected = project(images);
  double sum = 0;
  for (int slice = 0; slice < images.pages(); ++slice) {
    for (int i = 0; i < sinograms.height * rays; ++i) {
      if (is_on(ray_mask, slice, i / rays, i % rays))
        sum += std::pow(sinograms(slice, 0, i) - projected(slice, 0, i), 2);
    }
  }
  return std::sqrt(sum);
}

Stack exchange_pages_and_rows(const Stack& stack) {
  Stack result{stack.width, stack.pages(), stack.values};
  for (int page = 0; page < stack.pages(); ++page) {
    for (int row = 0; row < stack.height; ++row) {
      for (int x = 0; x < stack.width; ++x) result(row, page, x) = stack(page, row, x);
    }
  }
  return result;
}

}  // namespace reference
