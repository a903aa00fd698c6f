#pragma once

#include <functional>
#include <span>

#include "runtime/run/engine.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// A reader of some rows of a few views on the host, to learn from them before the work starts. It
/// normalises them and undoes a roll, but does not bin or filter them.
class Sampler {
 public:
  /// Called from several threads, with the place in the list and the view as [row][column].
  using Visitor = std::function<void(std::size_t, std::span<const float>)>;

  /// `rows` and `roll` are in the frames' pixels.
  Sampler(const runtime::Engine& engine, const Scan& scan, const Span& rows, const Roll& roll = {});

  /// For a scan that differs from the other's only in its views.
  Sampler(Sampler other, const Scan& scan) : Sampler(std::move(other)) { scan_ = &scan; }

  /// Up to `most` rows around the origin's, with the roll undone. That is in degrees, on the
  /// frames.
  static Sampler around(const runtime::Engine& engine, const Scan& scan, Place origin, double roll,
                        int most);

  /// Gives line integrals or, without the `logarithm`, what the input holds once it is normalised.
  void visit(std::span<const int> stored_views, const Visitor& visitor,
             bool logarithm = true) const;

  /// Refuses rows that have no beam.
  void require_beam() const;

  [[nodiscard]] const runtime::Engine& engine() const { return engine_; }
  [[nodiscard]] const Scan& scan() const { return *scan_; }
  [[nodiscard]] const Span& rows() const { return rows_; }
  [[nodiscard]] const Roll& roll() const { return roll_; }

 private:
  [[nodiscard]] std::vector<float> prepare(int view, const float* raw, bool logarithm) const;

  const runtime::Engine& engine_;
  const Scan* scan_;
  Span rows_;
  Roll roll_;
  Span source_;
  std::vector<PixelResponse> responses_;
};

/// For these rows of the frames. The caller adds the arrays.
Normalisation normalisation_of(const Scan& scan, const LineIntegrals& lines,
                               std::size_t responses_each);

}  // namespace asterism::scan
