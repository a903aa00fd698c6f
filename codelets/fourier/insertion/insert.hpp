#pragma once

#include "codelets/fourier/insertion/blob.hpp"
#include "codelets/fourier/view.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::fourier {

/// A brick and a part of the batch. Nearly every view cuts the central bricks, so a GPU splits
/// those into many parts; a CPU core takes a whole brick when it meets part 0.
struct BrickPart {
  Index3 origin;
  int brick;
  int part;
  int parts;
};

/// The arguments of insertion, which adds some views of a batch to one slab. Lengths are voxels.
/// With q the place of sample (u, v), as in SliceAxes, the value and the weight of voxel p gain
///
///     Σ K(p - q) sample(u, v),   K(d) = blob(|d|), or Π max(0, 1 - |d_i|) if trilinear,
///
/// summed over the views and their samples. Nearest-voxel insertion adds sample(round(to_u . p),
/// round(to_v . p)) to the voxels of NearestColumns. `spectra` is as [spectrum][u][v].
struct Insertion {
  const Sample* spectra;
  SpectrumLayout layout;
  const SliceAxes* views;
  const Surface* surfaces;
  int view_count;
  /// Longest first.
  const BrickPart* shares;
  int share_count;
  Brick* bricks;
};

/// How far from a sample the trilinear and the nearest-voxel method can add to a voxel.
inline constexpr float trilinear_reach = 1.7321F;
inline constexpr float nearest_reach = 0.8671F;

void insert_blob_dynamic(const Insertion& insertion, const BlobPolynomial& blob,
                         const runtime::Team& team);
/// `table` is Blob::table().
void insert_blob_lookup(const Insertion& insertion, float radius, const float* table,
                        const runtime::Team& team);
void insert_trilinear(const Insertion& insertion, const runtime::Team& team);
void insert_nearest(const Insertion& insertion, const runtime::Team& team);

/// `is_plain` promises flat views on square grids, and a stencil of 4.
void insert_blob(const Insertion& insertion, const BlobPolynomial& blob, bool is_plain,
                 runtime::CudaWorker& worker);
/// What insert_blob does with such views if the blob `is_root`.
void insert_plain_blob(const Insertion& insertion, const BlobPolynomial& blob,
                       runtime::CudaWorker& worker);
void insert_trilinear(const Insertion& insertion, runtime::CudaWorker& worker);
void insert_nearest(const Insertion& insertion, runtime::CudaWorker& worker);

}  // namespace asterism::fourier
