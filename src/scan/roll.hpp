#pragma once

#include "base/span.hpp"
#include "codelets/scan/resample.hpp"

namespace asterism::scan {

/// A place on an image, of which pixel i covers i to i + 1.
struct Place {
  double x = 0;
  double y = 0;

  bool operator==(const Place&) const = default;
};

/// The rotation of images that makes the axis run along their columns. They keep their size.
struct Roll {
  double cosine = 1;
  double sine = 0;
  /// A place on the axis, before and after.
  Place before;
  Place after;

  /// The axis keeps its column in the middle row, and the origin keeps its row.
  static Roll about(Place origin, double degrees, int height);

  bool operator==(const Roll&) const = default;

  [[nodiscard]] bool is_none() const { return sine == 0; }

  /// Where a place of the turned image comes from.
  [[nodiscard]] Place source_of(Place place) const;

  /// The rows that those of the turned image come from; at least one.
  [[nodiscard]] Span source_rows(const Span& rows, int width, int height) const;

  /// `from` keeps the `source` rows, and `to` is to have these `rows`.
  [[nodiscard]] Unrolling unrolling(const LineIntegrals& from, const Span& source,
                                    const LineIntegrals& to, const Span& rows) const;
};

}  // namespace asterism::scan
