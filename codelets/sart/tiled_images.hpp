#pragma once

#include <span>
#include <vector>

#include "base/host_buffer.hpp"
#include "codelets/sart/kernels.hpp"

namespace asterism::sart {

/// One square tile of TiledImages, and the place of its first pixel.
struct ImageTile {
  int column;
  int row;
  /// As [row][column][slice], and 0 wherever the mask is.
  float* values;
  /// As [row][column]; null if it is all ones.
  const float* mask;
};

/// The CPU's working copy of some slices: the square tiles that hold any pixel of the mask, one
/// after another. They are dealt into bands, whose number does not depend on the team. Sums over a
/// band are kept apart, so neither does any result.
class TiledImages {
 public:
  /// A pixel has room for `depth` slices.
  TiledImages(const SliceGeometry& slice_geometry, int edge, int depth);

  [[nodiscard]] int bands() const { return bands_; }
  [[nodiscard]] std::span<const ImageTile> band(int number) const;

  /// Takes in those slices, or zeros if `images` is null.
  void load(int band, const float* images, std::span<const std::uint8_t> slices) const;
  void load_mask(int band) const;

  /// Writes the pixels of the mask back, and leaves the others alone.
  void store(int band, float* images, std::span<const std::uint8_t> slices) const;

 private:
  /// Calls `visit(values, place in an image)` for each pixel of the mask.
  template <class Visit>
  void for_each_pixel(int band, Visit visit) const;

  SliceGeometry slice_geometry_;
  int edge_;
  int depth_;
  int bands_ = 1;
  std::vector<ImageTile> tiles_;
  HostBuffer values_;
  HostBuffer masks_;
};

}  // namespace asterism::sart
