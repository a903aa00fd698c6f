#include "sart/input_tasks.hpp"

#include "io/images.hpp"
#include "runtime/fail.hpp"

namespace asterism::sart {

void CheckTask::run(const runtime::CpuContext& on) const {
  Group masked = group.shape;
  if (group.has_ray_mask) masked.ray_mask = on.arrays[group.ray_mask];
  const auto width = static_cast<std::size_t>(scan->width);
  const auto* values = reinterpret_cast<const float*>(on.arrays[raw]);
  on.team.share(scan->angles.size(), [&](std::size_t view) {
    const std::span lines(values + view * rows.size() * width, rows.size() * width);
    for (std::size_t at = io::find_non_finite(lines).value_or(lines.size()); at < lines.size();
         ++at) {
      const auto slice = static_cast<int>(at / width);
      const auto ray = static_cast<int>(at % width);
      if (std::isfinite(lines[at]) || !masked.counts(slice, static_cast<int>(view), ray)) continue;
      fail_input(
          "{} has {} in view {}, detector row {}, column {}; expected finite line integrals, or a "
          "--sinogram-mask that is 0 there",
          scan->pages.frames->about.name, std::isnan(lines[at]) ? "NaN" : "infinity", view,
          rows.first + slice, ray);
    }
  });
}

}  // namespace asterism::sart
