#include "operations/fourier/inversion/inversion.hpp"

#include <algorithm>

namespace asterism::fourier {
namespace {

using runtime::Data;

std::vector<RingTotal> survey(const FourierVolume& volume, const std::vector<const Sums*>& parts,
                              const Rings& rings) {
  std::vector<RingTotal> totals(static_cast<std::size_t>(rings.count));
  std::vector<Data<RingTotal>> partial_totals;
  for (const Sums* sums : parts) {
    for (std::size_t i = 0; i < sums->size(); ++i) {
      volume.job().submit(SurveyTask{(*sums)[i], volume.origins(i),
                                     volume.layout().slabs[i].brick_count(), rings,
                                     partial_totals.emplace_back(totals)});
    }
  }
  volume.job().wait();
  for (const Data<RingTotal>& partial : partial_totals) {
    const std::span<const RingTotal> values = partial.fetch();
    for (std::size_t ring = 0; ring < totals.size(); ++ring) {
      totals[ring].weight += values[ring].weight;
      totals[ring].voxels += values[ring].voxels / static_cast<double>(parts.size());
    }
  }
  return totals;
}

std::size_t product(int a, int b, int c) {
  return static_cast<std::size_t>(a) * static_cast<std::size_t>(b) * static_cast<std::size_t>(c);
}

}  // namespace

std::vector<MapRows> invert_sums(const FourierVolume& volume, const std::vector<const Sums*>& parts,
                                 const WeightNormaliser& normaliser) {
  runtime::Job& job = volume.job();
  const MapGeometry& geometry = volume.geometry();
  const SlabLayout& layout = volume.layout();
  const Boxes boxes{
      geometry.box, geometry.padded_box,
      std::min(static_cast<int>(geometry.kept_radius + 1e-6), geometry.padded_box / 2)};
  const Data<Divisor> divisors(
      normaliser.divisors(survey(volume, parts, normaliser.surveyed_rings())));

  std::vector<Data<Complex>> planes;
  for (const BrickSlab& slab : layout.slabs) {
    InvertYTask task{.rows = volume.rows(),
                     .divisors = divisors,
                     .shape = {.boxes = boxes,
                               .grid = {nullptr, layout.half_layers},
                               .quotient = normaliser.quotient(),
                               .first_z = (slab.first_layer - layout.half_layers) * brick_edge,
                               .depth = slab.layers * brick_edge}};
    for (const Sums* sums : parts) task.bricks.push_back((*sums)[planes.size()]);
    task.planes = planes.emplace_back(product(task.shape.depth, boxes.box, boxes.columns()));
    job.submit(task);
  }

  const AcrossSlabs<Complex> all_planes =
      volume.across(planes, product(brick_edge, boxes.box, boxes.columns()));
  const int step = divide_up(boxes.box, static_cast<int>(layout.slabs.size()));
  std::vector<Data<Complex>> spectra;
  std::vector<MapRows> map_rows;
  for (int first_y = 0; first_y < boxes.box; first_y += step) {
    const int height = std::min(step, boxes.box - first_y);
    spectra.emplace_back(product(boxes.box, height, boxes.columns()));
    map_rows.push_back({first_y, height, Data<float>(product(boxes.box, height, boxes.box))});
    job.submit(InvertZTask{all_planes, spectra.back(), boxes, first_y, height});
    job.submit(InvertXTask{spectra.back(), map_rows.back().values, boxes, height});
  }
  job.wait();
  return map_rows;
}

}  // namespace asterism::fourier
