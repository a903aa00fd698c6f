#include "operations/sart/sweeps/input_tasks.hpp"

#include "base/fail.hpp"
#include "io/images/images.hpp"

namespace asterism::sart {

void CheckFiniteTask::run(const runtime::CpuContext& on) const {
  Group masked = group.shape;
  if (group.has_ray_mask) masked.ray_mask = on.arrays[group.ray_mask];
  const auto width = static_cast<std::size_t>(scan->frame_width());
  const auto* values = reinterpret_cast<const float*>(on.arrays[raw]);
  on.team.share(scan->angles.size(), [&](std::size_t view) {
    const std::span lines(values + view * rows.read.size() * width, rows.read.size() * width);
    for (std::size_t at = io::find_non_finite(lines).value_or(lines.size()); at < lines.size();
         ++at) {
      const int row = rows.read.first + static_cast<int>(at / width);
      const auto column = static_cast<int>(at % width);
      const int slice = row / scan->bin - rows.rolled.first;
      const int ray = column / scan->bin;
      const bool is_used = slice >= 0 && slice < rows.rolled.count && ray < scan->width;
      if (std::isfinite(lines[at]) || !is_used ||
          !masked.counts(slice, static_cast<int>(view), ray))
        continue;
      fail_input(
          "{} has {} in view {}, detector row {}, column {}; expected finite line integrals, or a "
          "`sinogram_mask` that is 0 there",
          scan->pages.frames->about.name, std::isnan(lines[at]) ? "NaN" : "infinity",
          scan->view_numbers[view], row, column);
    }
  });
}

}  // namespace asterism::sart
