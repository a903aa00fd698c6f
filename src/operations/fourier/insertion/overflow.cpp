#include "operations/fourier/insertion/overflow.hpp"

namespace asterism::fourier {

Overflow::Overflow(runtime::Run& run, const Problem& problem, const Plan& plan,
                   const FourierVolume& volume)
    : run_(run), problem_(problem), volume_(volume), batch_size_(plan.batch_size) {
  const int slabs = volume.all_slabs().count;
  for (std::size_t part = 0; part < problem.parts(); ++part) {
    passes_.push_back({part, {0, 1}});
    for (int slab = 1; slab < slabs; ++slab) {
      if (Span& group = passes_.back().slabs;
          bytes_of({group.first, group.count + 1}) <= plan.room_for_sums) {
        ++group.count;
      } else {
        passes_.push_back({part, {slab, 1}});
      }
    }
  }
  for (int count = 1; count <= slabs; ++count) {
    const Span wider{(slabs - count) / 2, count};
    if (static_cast<double>(problem.parts()) * bytes_of(wider) <= plan.room_for_sums)
      central_ = wider;
  }
}

double Overflow::bytes_of(Span slabs) const {
  double bricks = 0;
  for (const BrickSlab& slab : std::span(volume_.layout().slabs)
                                   .subspan(static_cast<std::size_t>(slabs.first), slabs.size()))
    bricks += slab.brick_count();
  return bricks * sizeof(Brick);
}

std::array<Span, 3> Overflow::split() const {
  return {Span{0, central_.first}, central_,
          Span{central_.end(), volume_.all_slabs().count - central_.end()}};
}

const std::vector<Overflow::Pass>& Overflow::next_passes() {
  std::ranges::reverse(passes_);
  return passes_;
}

bool Overflow::prefers_split(const Inserter& inserter, const ImageGrid& grid, std::size_t images) {
  runtime::Job& job = volume_.job();
  const runtime::Machine& machine = job.machine();
  const auto count = static_cast<double>(images);
  const auto parts = static_cast<double>(problem_.parts());
  const auto predict = [&](const Codelet& codelet, double work, DeviceKind device) {
    return runtime::predict(job.engine().models(), machine, {&codelet, work}, device)
        .value_or(HUGE_VAL);
  };
  const auto inserting = [&](double calls, Span slabs, DeviceKind device) {
    const double work =
        inserter.insertion_work(grid, static_cast<int>(std::ceil(count / calls)), slabs);
    return slabs.count == 0 ? 0
                            : predict(insertion_codelet(problem_.geometry), calls * work, device);
  };
  const double bus = machine.bus_bytes_per_second();
  const double reading =
      runtime::seconds_of_bytes(machine, count * grid.box * grid.box * sizeof(float));
  const double transforming =
      predict(TransformTask::codelet,
              count * problem_.sampling.spectra_per_image() * grid.padded_box * grid.padded_box,
              DeviceKind::cuda);
  const double calls = parts * std::ceil(count / parts / batch_size_);

  const auto repeats = static_cast<double>(passes_per_image());
  const double moved = parts * bytes_of(volume_.all_slabs()) - bytes_of(passes_.back().slabs);
  const double in_passes =
      2 * moved / bus +
      std::max(repeats * reading,
               repeats * transforming + inserting(calls, volume_.all_slabs(), DeviceKind::cuda));

  const auto [below, central, above] = split();
  const double split_calls = parts * std::ceil(count / batch_size_);
  const double sending =
      count * static_cast<double>(problem_.samples_per_image() * sizeof(Sample)) / bus;
  const double in_split = reading + transforming +
                          std::max(inserting(split_calls, central, DeviceKind::cuda),
                                   sending + inserting(split_calls, below, DeviceKind::cpu) +
                                       inserting(split_calls, above, DeviceKind::cpu));

  const std::optional<runtime::SlabFilling> forced = job.engine().environment().slab_filling;
  const bool splits = !job.overrides().device &&
                      (forced ? forced == runtime::SlabFilling::split : in_split < in_passes);
  seconds_in_passes_ += in_passes;
  seconds_split_ += in_split;
  lead_of_split_ += splits ? count : -count;
  return splits;
}

void Overflow::record() const {
  runtime::ModelChoice choice{"slabs",
                              {{"passes", seconds_in_passes_}, {"split", seconds_split_}},
                              lead_of_split_ > 0 ? "split" : "passes",
                              run_.seconds() - started_};
  std::erase_if(choice.predictions, [](const auto& way) { return std::isinf(way.second); });
  run_.record(std::move(choice));
}

}  // namespace asterism::fourier
