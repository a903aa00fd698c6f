#include "scan/roll.hpp"

#include "base/maths/degrees.hpp"

namespace asterism::scan {

Roll Roll::about(Place origin, double degrees, int height) {
  if (degrees == 0) return {.before = origin, .after = origin};
  const double radians = degrees * radians_per_degree;
  const double lean = std::clamp(std::tan(radians), -1.0, 1.0);
  return {std::cos(radians),
          std::sin(radians),
          origin,
          {origin.x - (height / 2.0 - origin.y) * lean, origin.y}};
}

Place Roll::source_of(Place place) const {
  const double a = place.x - after.x;
  const double b = place.y - after.y;
  return {before.x + a * cosine - b * sine, before.y + a * sine + b * cosine};
}

Span Roll::source_rows(const Span& rows, int width, int height) const {
  if (is_none()) return rows;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const int x : {0, width}) {
    for (const int y : {rows.first, rows.end()}) {
      const double row = source_of({1.0 * x, 1.0 * y}).y;
      low = std::min(low, row - Unrolling::reach);
      high = std::max(high, row + Unrolling::reach);
    }
  }
  const auto first = static_cast<int>(std::clamp(low, 0.0, height - 1.0));
  return {first, static_cast<int>(std::clamp(high, 0.0, height - 1.0)) + 1 - first};
}

Unrolling Roll::unrolling(const LineIntegrals& from, const Span& source, const LineIntegrals& to,
                          const Span& rows) const {
  const Place first = source_of({0.5, rows.first + 0.5});
  return {from, to, first.x - 0.5, first.y - 0.5 - source.first, cosine, sine};
}

}  // namespace asterism::scan
