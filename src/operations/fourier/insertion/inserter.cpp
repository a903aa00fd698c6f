#include "operations/fourier/insertion/inserter.hpp"

namespace asterism::fourier {

Inserter::Inserter(const FourierVolume& volume, const SpectrumSampling& sampling, int usual_images)
    : volume_(volume), spectra_per_image_(sampling.spectra_per_image()) {
  for (const BrickSlab& slab : volume.layout().slabs) {
    const std::vector<BrickPart> shares = slab.shares(usual_images * spectra_per_image_);
    slabs_.push_back(
        {runtime::Data(shares), static_cast<int>(shares.size()), slab.cross_section()});
  }
}

double Inserter::insertion_work(const ImageGrid& grid, int images, Span slabs) const {
  InsertionTarget whole{.layout = grid.layout, .view_count = images * spectra_per_image_};
  for (auto i = static_cast<std::size_t>(slabs.first); std::cmp_less(i, slabs.end()); ++i) {
    whole.brick_count += volume_.layout().slabs[i].brick_count();
    whole.cross_section += slabs_[i].cross_section;
  }
  return volume_.geometry().interpolation == Interpolation::blob
             ? BlobInsertTask{whole, polynomial_}.work()
             : TrilinearInsertTask{whole}.work();
}

void Inserter::transform(const BatchBuffers& batch, const ImageGrid& grid, int images) const {
  const TransformTask task{batch.images,
                           batch.filters,
                           batch.spectra,
                           {.count = images,
                            .box = grid.box,
                            .padded_box = grid.padded_box,
                            .spectra_per_image = spectra_per_image_,
                            .formula = grid.formula,
                            .layout = grid.layout}};
  if (grid.beam_mask) {
    volume_.job().submit(SplitBeamsTask{task, *grid.beam_mask});
  } else {
    volume_.job().submit(task,
                         runtime::ConsumerHint{&insertion_codelet(volume_.geometry()),
                                               insertion_work(grid, images, volume_.all_slabs())});
  }
}

void Inserter::insert(const BatchBuffers& batch, const ImageGrid& grid, Span images,
                      const Sums& sums, Span slabs) const {
  if (images.count == 0) return;
  runtime::Job& job = volume_.job();
  const Interpolation interpolation = volume_.geometry().interpolation;
  for (auto i = static_cast<std::size_t>(slabs.first); std::cmp_less(i, slabs.end()); ++i) {
    const InsertionTarget target{.spectra = batch.spectra,
                                 .layout = grid.layout,
                                 .views = batch.views,
                                 .surfaces = batch.surfaces,
                                 .first_view = images.first * spectra_per_image_,
                                 .view_count = images.count * spectra_per_image_,
                                 .shares = slabs_[i].shares,
                                 .share_count = slabs_[i].share_count,
                                 .bricks = sums[i],
                                 .brick_count = volume_.layout().slabs[i].brick_count(),
                                 .cross_section = slabs_[i].cross_section};
    const BlobInsertTask blob{target, polynomial_, table_.data(), grid.is_plain};
    if (interpolation == Interpolation::trilinear) {
      job.submit(TrilinearInsertTask{target});
    } else if (interpolation == Interpolation::nearest) {
      job.submit(NearestInsertTask{target});
    } else if (polynomial_.is_root) {
      job.submit(blob);
    } else {
      job.submit(SeriesBlobInsertTask{blob});
    }
  }
}

const Codelet& insertion_codelet(const MapGeometry& geometry) {
  if (geometry.interpolation == Interpolation::trilinear) return TrilinearInsertTask::codelet;
  if (geometry.interpolation == Interpolation::nearest) return NearestInsertTask::codelet;
  return geometry.blob.polynomial().is_root ? BlobInsertTask::codelet
                                            : SeriesBlobInsertTask::codelet;
}

}  // namespace asterism::fourier
