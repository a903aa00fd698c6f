#pragma once

#include "frames/frame_loader.hpp"
#include "operations/regrid/problem.hpp"
#include "runtime/run/run.hpp"

namespace asterism::regrid {

/// The layers of a slab, and the detector rows that can reach them.
struct SlabPlace {
  int first_layer;
  int layers;
  Span rows;
};

/// The slabs that take the frames together, and the rows that they need.
struct LayerPass {
  std::vector<SlabPlace> slabs;
  Span rows;
};

/// The division of a regridding into passes, slabs and batches that suit a machine.
struct Plan {
  std::vector<LayerPass> passes;
  /// A pass is written while the next is made, if there is room for both.
  std::size_t slabs_in_flight;
  frames::FrameLoader::Setup loading;
  /// A slab is averaged and written in pieces of this many sections.
  int sections_per_piece;
  std::size_t pieces_in_flight;
  /// Whether the CPU's lookup variant gets its table.
  bool has_table;
  /// The host memory that it needs, without that table.
  double bytes;

  /// Only the last slab may have fewer.
  [[nodiscard]] int slab_layers() const { return passes.front().slabs.front().layers; }
};

/// Of a voxel's sums.
inline double sum_bytes(bool is_normalised) {
  return sizeof(std::uint32_t) + (is_normalised ? 2 : 1) * sizeof(double);
}

/// A stream's frames come only once, so it gets a single pass with the whole volume. Refuses a
/// volume of which not even one layer fits.
Plan make_plan(runtime::Run& run, const Problem& problem);

}  // namespace asterism::regrid
