#include "sart/stream.hpp"

#include <deque>
#include <numeric>

#include "sart/input_tasks.hpp"
#include "scan/preprocessor.hpp"
#include "scan/responses.hpp"

namespace asterism::sart {
namespace {

using runtime::Data;
using runtime::Memory;
using scan::Span;

struct GroupBuffers {
  Data<float> lines;
  Data<std::uint8_t> ray_mask;
  Data<float> images;
  Data<Fit> fits;
};

/// A group that is under way. It has one step submitted at a time, because the residuals after a
/// sweep decide which slices get the next.
struct Flight {
  const GroupBuffers* buffers;
  /// In the output.
  Span slices;
  GroupRefs group;
  std::int64_t iterations = 0;
  /// Of the step that was submitted last.
  std::size_t tasks = 0;
  int step_length = 0;
};

std::vector<scan::Block> blocks_of(const Demand& demand, const Plan& plan) {
  std::vector<scan::Block> blocks;
  blocks.reserve(plan.groups.size());
  for (const Span& rows : plan.groups) blocks.push_back({{0, demand.scan.views()}, rows});
  return blocks;
}

class Iterator {
 public:
  Iterator(runtime::Job& job, const Demand& demand, const Plan& plan,
           scan::Preprocessor& preprocessor)
      : job_(job), demand_(demand), plan_(plan), preprocessor_(preprocessor) {
    job_.submit(LengthsTask{{setting_, lengths_}});
  }

  [[nodiscard]] GroupBuffers make_buffers() const {
    const std::size_t depth = plan_.groups.front().size();
    const SliceImages& masks = demand_.priors.ray_masks;
    const bool is_reused = std::ssize(plan_.groups) > 2 * plan_.groups_in_flight;
    return {Data<float>(preprocessor_.line_capacity()),
            Data(std::vector<std::uint8_t>(
                masks.exist() ? (masks.are_shared() ? 1 : depth) * sinogram_size_ : 0)),
            Data<float>(depth * slice_size_, is_reused ? Memory::pinned : Memory::pageable),
            Data<Fit>(group_depth, Memory::pinned)};
  }

  /// Submits the reading of the next group, and its first step.
  Flight begin(const Span& rows, const GroupBuffers& buffers) {
    const Priors& priors = demand_.priors;
    const scan::Scan& scan = demand_.scan;
    const Span slices{rows.first - demand_.rows.first, rows.count};
    const bool shares_mask = priors.ray_masks.are_shared();
    Flight flight{&buffers,
                  slices,
                  {buffers.lines,
                   buffers.ray_mask,
                   priors.ray_masks.exist(),
                   buffers.images,
                   {.ray_mask_stride = shares_mask ? 0 : static_cast<long long>(sinogram_size_),
                    .voxel_size = static_cast<float>(demand_.geometry.voxel_size),
                    .count = rows.count}}};
    Group& shape = flight.group.shape;
    std::iota(shape.slices, shape.slices + rows.count, 0);

    const runtime::Sequel sequel{&codelet_of<UpdateArguments>(flight.group.lanes()),
                                 next_update(flight).work()};
    shape.lines = preprocessor_.submit_next(buffers.lines, sequel);
    if (priors.ray_masks.exist()) {
      job_.submit(ReadTask<std::uint8_t>{&priors.ray_masks, shares_mask ? Span{0, 1} : slices,
                                         sinogram_size_, buffers.ray_mask});
    }
    if (scan.signal == Signal::line_integrals && scan.raw_type() == io::PixelType::float32)
      job_.submit(CheckTask{&scan, rows, preprocessor_.last_raw(), flight.group});
    if (priors.starts.exist())
      job_.submit(ReadTask<float>{&priors.starts, slices, slice_size_, buffers.images});
    step(flight);
    return flight;
  }

  void step(Flight& flight) {
    const UpdateArguments update = next_update(flight);
    flight.tasks = job_.begin_group();
    submit_for_group(job_, update);
    flight.step_length = update.shape.iterations;
    flight.iterations += flight.step_length;
    if (ends_sweep(flight))
      submit_for_group(job_, ResidualArguments{setting_, flight.group, flight.buffers->fits});
  }

  [[nodiscard]] bool ends_sweep(const Flight& flight) const {
    return flight.iterations % demand_.scan.views() == 0 ||
           flight.iterations == demand_.schedule.iterations;
  }

 private:
  [[nodiscard]] UpdateArguments next_update(const Flight& flight) const {
    const Schedule& schedule = demand_.schedule;
    const int views = demand_.scan.views();
    const std::int64_t count =
        std::min({std::int64_t{plan_.iterations_per_task}, views - flight.iterations % views,
                  schedule.iterations - flight.iterations});
    return {setting_,
            flight.group,
            order_,
            lengths_,
            gains_,
            {.order_length = static_cast<int>(schedule.order.size()),
             .first = schedule.position_after(flight.iterations),
             .iterations = static_cast<int>(count),
             .lower = static_cast<float>(demand_.options.minimum.value_or(-HUGE_VAL)),
             .upper = static_cast<float>(demand_.options.maximum.value_or(HUGE_VAL)),
             .starts_at_zero = flight.iterations == 0 && !demand_.priors.starts.exist()}};
  }

  runtime::Job& job_;
  const Demand& demand_;
  const Plan& plan_;
  scan::Preprocessor& preprocessor_;
  std::size_t slice_size_ = demand_.priors.mask.size();
  std::size_t sinogram_size_ = demand_.geometry.views.size() * demand_.geometry.gains.size();
  Data<View> views_{demand_.geometry.views};
  Data<std::uint8_t> mask_{demand_.priors.mask};
  Data<int> order_{demand_.schedule.order};
  Data<float> gains_{demand_.geometry.gains};
  Data<float> lengths_{sinogram_size_};
  SettingRefs setting_{views_, mask_, {demand_.geometry.grid, demand_.scan.views()}};
};

// Returns how many slices it took out of the group.
int drop_converged(Flight& flight, std::size_t sweep, Residuals& residuals) {
  const std::span<const Fit> fits = flight.buffers->fits.fetch();
  Group& shape = flight.group.shape;
  int left = 0;
  for (const std::uint8_t slice : std::span(shape.slices, static_cast<std::size_t>(shape.count))) {
    if (!residuals.add(sweep, fits[slice])) shape.slices[left++] = slice;
  }
  return std::exchange(shape.count, left) - left;
}

}  // namespace

void stream_slices(runtime::Engine& engine, runtime::Ledger& ledger, const Demand& demand,
                   const Plan& plan, scan::Destination& destination, Residuals& residuals,
                   const RunOptions& run) {
  const std::vector<scan::PixelResponse> responses =
      measure_responses(engine, demand.scan, demand.scan.with_margin(demand.rows));
  runtime::Job job(engine, ledger);
  scan::Preprocessor preprocessor(
      job, demand.scan, responses,
      {blocks_of(demand, plan), plan.groups_in_flight, plan.read_ahead_bytes});
  Iterator iterator(job, demand, plan, preprocessor);
  const std::int64_t iterations = demand.schedule.iterations;
  Progress progress{.total = demand.rows.size() * static_cast<std::uint64_t>(iterations),
                    .unit = "iterations"};
  const auto advance = [&](std::int64_t count) {
    progress.done += static_cast<std::uint64_t>(count);
    if (run.progress) run.progress(progress);
  };
  advance(0);

  std::deque<GroupBuffers> buffers;
  std::deque<Flight> flights;
  auto next_group = plan.groups.begin();
  while (std::ssize(flights) < plan.groups_in_flight)
    flights.push_back(iterator.begin(*next_group++, buffers.emplace_back(iterator.make_buffers())));
  while (!flights.empty()) {
    Flight flight = flights.front();
    flights.pop_front();
    job.wait_for_group(flight.tasks);
    advance(std::int64_t{flight.step_length} * flight.group.shape.count);
    if (iterator.ends_sweep(flight)) {
      const auto sweep = static_cast<std::size_t>((flight.iterations - 1) / demand.scan.views());
      const std::int64_t spared =
          drop_converged(flight, sweep, residuals) * (iterations - flight.iterations);
      if (spared > 0) advance(spared);
    }
    job.begin_group();
    if (flight.iterations < iterations && flight.group.shape.count > 0) {
      iterator.step(flights.emplace_back(flight));
      continue;
    }
    job.submit(scan::WriteTask{&destination, flight.buffers->images, flight.slices});
    if (next_group != plan.groups.end())
      flights.push_back(iterator.begin(*next_group++, *flight.buffers));
  }
  job.wait();
  preprocessor.report(run);
}

}  // namespace asterism::sart
