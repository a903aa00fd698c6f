#pragma once

#include "base/fail.hpp"
#include "codelets/sart/tasks.hpp"
#include "io/images/images.hpp"
#include "operations/sart/masks_and_start.hpp"

namespace asterism::sart {

inline constexpr runtime::Codelet read_codelet{
    .name = "sart_read", .version = 1, .unit = "byte", .has_cuda = false};

/// The task that reads the start images or the sinogram masks of some slices.
template <class Pixel>
struct ReadSliceImagesTask {
  static constexpr const runtime::Codelet& codelet = read_codelet;

  const SliceImages* images;
  Span slices;
  std::size_t slice_size;
  runtime::Ref<Pixel> pixels;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {writes(pixels)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(slices.size() * slice_size * sizeof(float));
  }

  void run(const runtime::CpuContext& on) const {
    on.team.share(slices.size(), [&](std::size_t i) {
      images->read(slices.first + static_cast<int>(i),
                   std::span(on.arrays[pixels] + i * slice_size, slice_size));
    });
  }
};

/// The task that refuses line integrals that are not finite, unless they are masked. Interpolating
/// them, like a detector's dead pixels, would have SART fit values that nobody measured.
struct CheckFiniteTask {
  static constexpr runtime::Codelet codelet{
      .name = "sart_check", .version = 1, .unit = "byte", .has_cuda = false};

  const scan::Scan* scan;
  scan::RowNeeds rows;
  /// Floats, as [view][row][column].
  runtime::Ref<std::uint16_t> raw;
  GroupRefs group;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(raw), reads(group.ray_mask)};
  }
  [[nodiscard]] double work() const {
    return 4.0 * scan->views() * rows.read.count * scan->frame_width();
  }

  void run(const runtime::CpuContext& on) const {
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
            "{} has {} in view {}, detector row {}, column {}; expected finite line integrals, or "
            "a `sinogram_mask` that is 0 there",
            scan->pages.frames->about.name, std::isnan(lines[at]) ? "NaN" : "infinity",
            scan->view_numbers[view], row, column);
      }
    });
  }
};

}  // namespace asterism::sart
