#pragma once

#include "base/grid_axis.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// The number after the first such key from this place on.
std::optional<double> number_after(std::string_view key, std::string_view title,
                                   std::size_t from = 0);

/// The title of slices that are read again. It says how they are stored, if Asterism wrote them.
class SliceTitle {
 public:
  /// `option` is what messages call the input, of which these are the slices.
  SliceTitle(std::string_view option, const Input& input, const io::FrameSet& slices);

  /// Refuses grey levels. Reverses the rows if they are not in the wanted order, which is that of
  /// backproject or else that of sart.
  [[nodiscard]] io::FrameSet prepare(io::FrameSet slices, bool is_backprojects_order,
                                     const RunOptions& run) const;

  /// The number after this key, if the title has it.
  [[nodiscard]] std::optional<std::int64_t> value_of(std::string_view key) const;

  [[nodiscard]] bool is_per_metre() const;
  /// The first place and the step along "x", "y" or "z", in voxels. The count is 0.
  [[nodiscard]] std::optional<GridAxis> axis(std::string_view name) const;
  /// In the unit of the beam's lengths. Without it, a voxel is as wide as a pixel.
  [[nodiscard]] std::optional<double> voxel_size() const;

 private:
  [[nodiscard]] std::optional<double> real_of(std::string_view key, std::size_t from = 0) const;

  std::string name_;
  std::string text_;
};

}  // namespace asterism::scan
