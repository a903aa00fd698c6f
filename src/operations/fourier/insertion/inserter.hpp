#pragma once

#include <vector>

#include "codelets/fourier/batch_tasks.hpp"
#include "operations/fourier/insertion/fourier_volume.hpp"
#include "operations/fourier/insertion/sampling.hpp"

namespace asterism::fourier {

/// The arrays that one batch needs on its way into the volume.
struct BatchBuffers {
  runtime::Data<float> images;
  /// For an array on a GPU: the number of each image in it, or -1 for one that is left out.
  runtime::Data<int> pages;
  runtime::Data<Filter> filters;
  runtime::Data<SliceAxes> views;
  runtime::Data<Surface> surfaces;
  runtime::Data<Sample> spectra;
};

/// The chain of tasks that takes a batch from its images to the sums.
class Inserter {
 public:
  /// `usual_images` is how many images most calls of insert() have.
  Inserter(const FourierVolume& volume, const SpectrumSampling& sampling, int usual_images);

  void transform(const BatchBuffers& batch, const ImageGrid& grid, int images) const;

  void insert(const BatchBuffers& batch, const ImageGrid& grid, Span images, const Sums& sums,
              Span slabs) const;

  /// That of the tasks of such a call of insert().
  [[nodiscard]] double insertion_work(const ImageGrid& grid, int images, Span slabs) const;

 private:
  /// The parts into which insertion splits one slab.
  struct SlabWork {
    runtime::Data<BrickPart> shares;
    int share_count;
    double cross_section;
  };

  const FourierVolume& volume_;
  int spectra_per_image_;
  BlobPolynomial polynomial_ = volume_.geometry().blob.polynomial();
  std::vector<float> table_ = volume_.geometry().blob.table();
  // After the table: destroying these handles waits for the tasks that read it.
  std::vector<SlabWork> slabs_;
};

const Codelet& insertion_codelet(const MapGeometry& geometry);

}  // namespace asterism::fourier
