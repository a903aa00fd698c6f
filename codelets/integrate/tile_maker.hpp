#pragma once

#include "codelets/integrate/bin_edges.hpp"

namespace asterism::integrate {

/// The maker of TileWeights, which works out the shares of one tile after another.
class TileMaker {
 public:
  explicit TileMaker(const Layout& layout) : layout_(layout) {}

  /// Valid until the next call. Pixels that no frame can use have no share.
  TileWeights make(std::size_t tile);

  [[nodiscard]] std::size_t share_count() const { return pieces_.size(); }

 private:
  struct PixelPart {
    int radial_bin;
    int chi_bin;
    BinWeight share;
  };

  /// False if the whole tile is left out.
  bool find_terms(const TilePlace& place);
  template <Splitting splitting>
  void split_for_curve(std::size_t row, std::size_t column);
  template <Splitting splitting>
  void split_for_cake(std::size_t row, std::size_t column);
  void split_box(const Interval& radial, int chi_bin, double weight);
  void split_shape(const Corners& radial, const Corners& chi);
  void add(int radial_bin, int chi_bin, double share);
  void sort_into_runs();

  const Layout& layout_;
  BinEdges radial_edges_{layout_.radial, layout_.radial_edges};
  BinEdges chi_edges_{layout_.chi.value_or(BinAxis())};
  Outlines outlines_;
  std::array<PixelTerms, tile_pixels> terms_{};
  std::uint32_t pixel_ = 0;
  std::vector<PixelPart> pieces_;
  std::vector<double> areas_;
  std::vector<std::uint32_t> places_;
  std::vector<BinRun> runs_;
  std::vector<BinWeight> shares_;
};

}  // namespace asterism::integrate
