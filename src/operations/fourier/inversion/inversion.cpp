#include "operations/fourier/inversion/inversion.hpp"

#include <algorithm>

namespace asterism::fourier {
namespace {

using runtime::Data;

std::size_t product(int a, int b, int c) {
  return static_cast<std::size_t>(a) * static_cast<std::size_t>(b) * static_cast<std::size_t>(c);
}

void add_totals(std::span<const RingTotal> part, std::vector<RingTotal>& totals,
                double voxel_share) {
  for (std::size_t ring = 0; ring < totals.size(); ++ring) {
    totals[ring].weight += part[ring].weight;
    totals[ring].voxels += part[ring].voxels * voxel_share;
  }
}

}  // namespace

Inverter::Inverter(const FourierVolume& volume, runtime::Memory map_memory)
    : volume_(volume), boxes_(boxes_of(volume.geometry())) {
  const std::vector<BrickSlab>& slabs = volume.layout().slabs;
  for (const BrickSlab& slab : slabs)
    planes_.emplace_back(product(slab.layers * brick_edge, boxes_.box, boxes_.columns()),
                         volume.memory());
  const int step = divide_up(boxes_.box, static_cast<int>(slabs.size()));
  const runtime::Machine& machine = volume.job().machine();
  const auto teams = static_cast<std::size_t>(
      machine.team_sizes.empty() ? 0 : machine.cpu_workers / machine.team_sizes.back());
  bands_ = {1 + teams + machine.gpus.size(), product(boxes_.box, step, boxes_.columns()),
            volume.memory()};
  for (int first_y = 0; first_y < boxes_.box; first_y += step) {
    const int height = std::min(step, boxes_.box - first_y);
    map_rows_.push_back(
        {first_y, height, Data<float>(product(boxes_.box, height, boxes_.box), map_memory)});
  }
}

const std::vector<RingTotal>& Inverter::survey(const Sums& sums, const Rings& rings) {
  const auto [known, is_new] = surveys_.try_emplace(&sums, static_cast<std::size_t>(rings.count));
  std::vector<RingTotal>& totals = known->second;
  if (!is_new) return totals;
  std::vector<Data<RingTotal>> of_slabs;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    volume_.job().submit(SurveyTask{sums[i], volume_.origins(i),
                                    volume_.layout().slabs[i].brick_count(), rings,
                                    of_slabs.emplace_back(totals)});
  }
  volume_.job().wait();
  for (const Data<RingTotal>& of_slab : of_slabs) add_totals(of_slab.fetch(), totals, 1);
  return totals;
}

const std::vector<MapRows>& Inverter::invert(const std::vector<const Sums*>& parts,
                                             const WeightNormaliser& normaliser) {
  runtime::Job& job = volume_.job();
  const SlabLayout& layout = volume_.layout();
  const Rings& rings = normaliser.surveyed_rings();
  std::vector<RingTotal> totals(static_cast<std::size_t>(rings.count));
  for (const Sums* sums : parts)
    add_totals(survey(*sums, rings), totals, 1 / static_cast<double>(parts.size()));
  const Data<Divisor> divisors(normaliser.divisors(totals));

  for (std::size_t i = 0; i < planes_.size(); ++i) {
    const BrickSlab& slab = layout.slabs[i];
    InvertYTask task{.rows = volume_.rows(),
                     .divisors = divisors,
                     .planes = planes_[i],
                     .shape = {.boxes = boxes_,
                               .grid = {nullptr, layout.half_layers},
                               .quotient = normaliser.quotient(),
                               .first_z = (slab.first_layer - layout.half_layers) * brick_edge,
                               .depth = slab.layers * brick_edge}};
    for (const Sums* sums : parts) task.bricks.push_back((*sums)[i]);
    job.submit(task);
  }

  const AcrossSlabs<Complex> all_planes =
      volume_.across(planes_, product(brick_edge, boxes_.box, boxes_.columns()));
  for (std::size_t turn = 0; const MapRows& rows : map_rows_) {
    const Ref<Complex> band = bands_[turn++];
    job.submit(InvertZTask{all_planes, band, boxes_, rows.first_y, rows.height});
    job.submit(InvertXTask{band, rows.values, boxes_, rows.height});
  }
  job.wait();
  return map_rows_;
}

}  // namespace asterism::fourier
