#pragma once

#include <cstddef>
#include <cstdint>

#include "base/host_device.hpp"

// The detector is cut into tiles. For each bin that a tile touches, a run lists its pixels' shares.

namespace asterism::integrate {

inline constexpr std::size_t tile_rows = 16;
inline constexpr std::size_t tile_columns = 64;
inline constexpr std::size_t tile_pixels = tile_rows * tile_columns;

/// The rectangle of pixels that a tile covers.
struct TilePlace {
  std::size_t top;
  std::size_t left;
  std::size_t rows;
  std::size_t columns;
};

/// The division of a detector into tiles, which are numbered row by row.
struct Tiling {
  std::size_t width;
  std::size_t height;

  [[nodiscard]] ASTERISM_SHARED std::size_t across() const {
    return divide_up(width, tile_columns);
  }
  /// Rows of tiles.
  [[nodiscard]] ASTERISM_SHARED std::size_t bands() const { return divide_up(height, tile_rows); }
  [[nodiscard]] ASTERISM_SHARED std::size_t tiles() const { return across() * bands(); }

  [[nodiscard]] ASTERISM_SHARED TilePlace place_of(std::size_t tile) const {
    const std::size_t top = tile / across() * tile_rows;
    const std::size_t left = tile % across() * tile_columns;
    return {top, left, lesser(tile_rows, height - top), lesser(tile_columns, width - left)};
  }
};

/// The corrections of one pixel.
struct alignas(8) PixelTerms {
  /// Flat times solid angle times polarisation; 0 if the pixel has no share of any bin.
  float normalisation;
  float dark;
};

/// One pixel's share of a bin.
struct alignas(8) BinWeight {
  /// Within the tile.
  std::uint32_t pixel;
  float share;
};

/// The run of a tile's shares that belong to one bin.
struct BinRun {
  std::uint32_t bin;
  /// Among the tile's shares.
  std::uint32_t first;
  std::uint32_t count;
  /// Sums over the shares, which hold for every frame whose pixels in the tile are all valid.
  double shares = 0;
  double normalisations = 0;
  double darks = 0;
  double share_squares = 0;
};

/// The terms, runs and shares of one tile. The terms are as [tile_rows][tile_columns].
struct TileWeights {
  const PixelTerms* terms;
  const BinRun* runs;
  std::size_t run_count;
  const BinWeight* shares;
};

/// The place of a tile's first run and first share in a WeightTable.
struct TileStart {
  std::size_t run;
  std::size_t share;
};

/// The weights of every tile, worked out beforehand.
struct WeightTable {
  /// One more than there are tiles.
  const TileStart* starts;
  const PixelTerms* terms;
  const BinRun* runs;
  const BinWeight* shares;

  ASTERISM_SHARED TileWeights operator[](std::size_t tile) const {
    const TileStart start = starts[tile];
    return {terms + tile * tile_pixels, runs + start.run, starts[tile + 1].run - start.run,
            shares + start.share};
  }
};

}  // namespace asterism::integrate
