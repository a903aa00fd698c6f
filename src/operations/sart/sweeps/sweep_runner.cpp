#include "operations/sart/sweeps/sweep_runner.hpp"

#include "codelets/arrays/gpu_arrays.hpp"
#include "operations/sart/sweeps/input_tasks.hpp"

namespace asterism::sart {

using runtime::Data;
using runtime::Memory;
namespace {

// An array on a GPU is searched there, all at once.
bool may_have_bad_values(const scan::Scan& scan) {
  if (scan.signal != Signal::line_integrals || scan.raw_type() != io::PixelType::float32)
    return false;
  const std::optional<io::StridedImages> array = scan.views_in_memory();
  return !array || !array->is_on_gpu() ||
         !std::ranges::all_of(arrays::measure_images(*array), [](const arrays::ImageMoments& view) {
           return std::isfinite(static_cast<float>(view.deviation)) &&
                  std::isfinite(static_cast<float>(view.sum));
         });
}

}  // namespace

SweepRunner::SweepRunner(runtime::Job& job, const Problem& problem, const Plan& plan,
                         scan::Preprocessor& preprocessor)
    : job_(job),
      problem_(problem),
      plan_(plan),
      preprocessor_(preprocessor),
      checks_values_(may_have_bad_values(problem.scan)) {
  job_.submit(LengthsTask{{slice_geometry_, lengths_}});
}

GroupBuffers SweepRunner::make_buffers(bool stay_on_gpu) const {
  const std::size_t depth = plan_.groups.front().size();
  const SliceImages& masks = problem_.masks_and_start.ray_masks;
  const bool is_reused = std::ssize(plan_.groups) > 2 * plan_.groups_in_flight;
  return {Data<float>(preprocessor_.line_capacity()),
          Data(std::vector<std::uint8_t>(
              masks.exist() ? (masks.are_shared() ? 1 : depth) * sinogram_size_ : 0)),
          Data<float>(depth * slice_size_,
                      is_reused && !stay_on_gpu ? Memory::pinned : Memory::pageable),
          Data<ResidualSums>(group_depth, Memory::pinned)};
}

ActiveGroup SweepRunner::begin(GroupState state, const GroupBuffers& buffers,
                               const runtime::CheckpointFile* file) {
  const MasksAndStart& masks_and_start = problem_.masks_and_start;
  const bool shares_mask = masks_and_start.ray_masks.are_shared();
  ActiveGroup active{&buffers,
                     std::make_shared<GroupState>(std::move(state)),
                     {buffers.lines,
                      buffers.ray_mask,
                      masks_and_start.ray_masks.exist(),
                      buffers.images,
                      {.ray_mask_stride = shares_mask ? 0 : static_cast<long long>(sinogram_size_),
                       .voxel_size = static_cast<float>(problem_.geometry.voxel_size)}}};
  Group& shape = active.group.shape;
  for (std::uint8_t i = 0; const SliceState& slice : active.state->slices) {
    if (slice.progress != finished) {
      shape.slices[shape.count++] = i;
      active.iterations = static_cast<std::int64_t>(slice.progress);
    }
    ++i;
  }
  if (shape.count > 0) read_measurements(active);

  if (active.state->slices.front().progress > 0) {
    active.tasks = job_.begin_group();
    job_.submit(LoadTask{file, active.state, slice_size_, buffers.images});
    return active;
  }
  if (masks_and_start.starts.exist())
    job_.submit(ReadSliceImagesTask<float>{&masks_and_start.starts, active.state->span(),
                                           slice_size_, buffers.images});
  step(active);
  return active;
}

void SweepRunner::read_measurements(ActiveGroup& active) {
  const SliceImages& masks = problem_.masks_and_start.ray_masks;
  const scan::Scan& scan = problem_.scan;
  const Span slices = active.state->span();
  const runtime::ConsumerHint consumer{&codelet_of<UpdateArguments>(active.group.lanes()),
                                       next_update(active).work()};
  active.group.shape.lines = preprocessor_.submit_next(active.buffers->lines, consumer);
  if (masks.exist()) {
    job_.submit(ReadSliceImagesTask<std::uint8_t>{&masks, masks.are_shared() ? Span{0, 1} : slices,
                                                  sinogram_size_, active.buffers->ray_mask});
  }
  if (checks_values_) {
    const Span rows{problem_.rows.first + slices.first, slices.count};
    job_.submit(CheckFiniteTask{&scan, scan.needs(rows, problem_.geometry.roll),
                                preprocessor_.last_raw(), active.group});
  }
}

void SweepRunner::step(ActiveGroup& active) {
  const UpdateArguments update = next_update(active);
  active.tasks = job_.begin_group();
  submit_for_group(job_, update);
  active.step_length = update.shape.iterations;
  active.iterations += active.step_length;
  active.ends_sweep = active.iterations % problem_.scan.views() == 0 ||
                      active.iterations == problem_.schedule.iterations;
  if (active.ends_sweep)
    submit_for_group(job_, ResidualArguments{slice_geometry_, active.group, active.buffers->fits});
}

UpdateArguments SweepRunner::next_update(const ActiveGroup& active) const {
  const Schedule& schedule = problem_.schedule;
  const int views = problem_.scan.views();
  const std::int64_t count =
      std::min({std::int64_t{plan_.iterations_per_task}, views - active.iterations % views,
                schedule.iterations - active.iterations});
  return {slice_geometry_,
          active.group,
          order_,
          lengths_,
          gains_,
          {.order_length = static_cast<int>(schedule.order.size()),
           .first = schedule.position_after(active.iterations),
           .iterations = static_cast<int>(count),
           .lower = static_cast<float>(problem_.options.minimum.value_or(-HUGE_VAL)),
           .upper = static_cast<float>(problem_.options.maximum.value_or(HUGE_VAL)),
           .starts_at_zero = active.iterations == 0 && !problem_.masks_and_start.starts.exist()}};
}

}  // namespace asterism::sart
