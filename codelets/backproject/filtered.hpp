#pragma once

#include "codelets/scan/lines.hpp"

namespace asterism::backproject {

/// Tomography keeps this many slices together, and shares their coordinates.
inline constexpr int slice_group = 16;

/// The layout of filtered views in memory. Rows vary fastest, so that vectors run along z.
struct FilteredLayout {
  int views;
  int columns;
  int rows;
  /// For tomography, whose rows are slices: [group][view][column][slice_group]. Otherwise
  /// [view][column][row], with `border` zeros before each column, and after it at least as many,
  /// up to a multiple of 16 bytes.
  bool is_grouped;
  int border;

  [[nodiscard]] ASTERISM_SHARED int pitch() const {
    return is_grouped ? slice_group : (rows + 2 * border + 3) / 4 * 4;
  }
  [[nodiscard]] ASTERISM_SHARED int groups() const { return divide_up(rows, slice_group); }
  [[nodiscard]] ASTERISM_SHARED std::ptrdiff_t view_size() const {
    return static_cast<std::ptrdiff_t>(columns) * pitch();
  }
  [[nodiscard]] ASTERISM_SHARED std::size_t size() const {
    return static_cast<std::size_t>(view_size() * views * (is_grouped ? groups() : 1));
  }

  /// The first row of a group, in column 0.
  [[nodiscard]] ASTERISM_SHARED std::ptrdiff_t start_of(int view, int group) const {
    if (is_grouped) return (static_cast<std::ptrdiff_t>(group) * views + view) * view_size();
    return view * view_size() + border + group * slice_group;
  }
};

/// The arguments of the ramp filter, which weighs the rows of a block, convolves them and lays them
/// out for backprojection. Lengths are the views' pixels. With unnormalised FFTs over `length`:
///
///     filtered row = IFFT(response · FFT(view_weights[view] · column_weights · row of `lines`))
struct Filtering {
  scan::LineIntegrals lines;
  const float* view_weights;
  /// Over the extended row, of which the detector is the columns from `lead` on.
  const float* column_weights;
  int lead;
  int extended_width;
  /// Filtered row r lies between two kept lines, at first_line + r * line_step.
  double first_line;
  double line_step;
  /// The filter's transform, divided by `length`. A length of 0 means no filter.
  const float* response;
  int length;
  bool repeats_edges;
  /// The column of the extended row that becomes column 0. Columns outside that row are zero.
  int first_column;
  FilteredLayout layout;
  float* filtered;
};

/// One row on its way into the filter.
class WeightedRow {
 public:
  ASTERISM_SHARED WeightedRow(const Filtering& f, int view, int row) {
    const double place = f.first_line + row * f.line_step;
    const double below = floor(place);
    const auto line = static_cast<int>(greater(lesser(below, 1e9), -1e9));
    const float weight = row < f.layout.rows ? f.view_weights[view] : 0;
    const auto upper_share = static_cast<float>(place - below);
    lower_weight_ = line >= 0 && line < f.lines.kept ? weight * (1 - upper_share) : 0;
    upper_weight_ = line >= -1 && line + 1 < f.lines.kept ? weight * upper_share : 0;
    lower_ = f.lines.kept_row(view, greater(lesser(line, f.lines.kept - 1), 0));
    upper_ = f.lines.kept_row(view, greater(lesser(line + 1, f.lines.kept - 1), 0));
    column_weights_ = f.column_weights + f.lead;
  }

  /// At a column of the detector.
  [[nodiscard]] ASTERISM_SHARED float operator[](int x) const {
    return column_weights_[x] * (lower_weight_ * lower_[x] + upper_weight_ * upper_[x]);
  }

  /// At a place of the filter's period.
  [[nodiscard]] ASTERISM_SHARED float padded(const Filtering& f, int i) const {
    const int x = (f.repeats_edges ? scan::edge_padded(i, f.extended_width, f.length) : i) - f.lead;
    return x >= 0 && x < f.lines.width ? (*this)[x] : 0;
  }

 private:
  const float* lower_;
  const float* upper_;
  const float* column_weights_;
  float lower_weight_;
  float upper_weight_;
};

// The filter is real and even, so both send two rows through it as one complex line.
void filter_rows(const Filtering& filtering, const runtime::Team& team);
void filter_rows(const Filtering& filtering, runtime::CudaWorker& worker);

}  // namespace asterism::backproject
