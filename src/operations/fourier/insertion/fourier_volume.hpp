#pragma once

#include <vector>

#include "base/span.hpp"
#include "codelets/fourier/volume_tasks.hpp"
#include "operations/fourier/geometry.hpp"
#include "operations/fourier/insertion/slabs.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::fourier {

/// The sums of one set of particles: a handle for each slab.
using Sums = std::vector<runtime::Data<Brick>>;

/// The work of adding up these copies, for one voxel.
double reads_per_voxel(const std::vector<SymmetryOp>& copies);

/// The shape of a job's volumes, with the tables that tasks need for it.
class FourierVolume {
 public:
  FourierVolume(runtime::Job& job, const MapGeometry& geometry, int slab_count,
                runtime::Memory memory = runtime::Memory::pageable);

  [[nodiscard]] runtime::Job& job() const { return job_; }
  [[nodiscard]] const MapGeometry& geometry() const { return geometry_; }
  [[nodiscard]] const SlabLayout& layout() const { return layout_; }
  [[nodiscard]] Span all_slabs() const { return {0, static_cast<int>(layout_.slabs.size())}; }
  /// Of the arrays that may have to leave a GPU for want of room.
  [[nodiscard]] runtime::Memory memory() const { return memory_; }
  [[nodiscard]] Ref<BrickRow> rows() const { return rows_; }
  [[nodiscard]] Ref<Index3> origins(std::size_t slab) const { return origins_[slab]; }

  [[nodiscard]] Sums allocate() const;
  void clear(const Sums& sums, Span slabs) const;
  [[nodiscard]] Sums empty_sums() const;
  /// Frees the room that these slabs take on the GPUs.
  static void bring_home(const Sums& sums, Span slabs);

  /// Replaces the sums by the sum of these copies of them.
  void superpose(Sums& sums, const std::vector<SymmetryOp>& copies) const;

  /// Submits the sum of these copies, within `radius`, for the bricks at any `origins`.
  void submit_copies(const Sums& sums, const runtime::Data<SymmetryOp>& table,
                     const std::vector<SymmetryOp>& copies, double radius, Ref<Index3> origins,
                     Ref<Brick> bricks, int brick_count) const;

  /// For reading across slabs in which a layer takes `layer_size` elements; 0 for bricks.
  template <class T>
  [[nodiscard]] AcrossSlabs<T> across(const std::vector<runtime::Data<T>>& slabs,
                                      std::size_t layer_size) const {
    AcrossSlabs<T> refs{{slabs.begin(), slabs.end()}, {}};
    for (std::size_t slab = 0; slab < slabs.size(); ++slab) {
      for (int layer = 0; layer < layout_.slabs[slab].layers; ++layer) {
        refs.layers.push_back({slab, static_cast<std::size_t>(layer) * layer_size});
      }
    }
    return refs;
  }

 private:
  runtime::Job& job_;
  const MapGeometry& geometry_;
  runtime::Memory memory_;
  SlabLayout layout_;
  runtime::Data<BrickRow> rows_{layout_.rows};
  std::vector<runtime::Data<Index3>> origins_;
};

}  // namespace asterism::fourier
