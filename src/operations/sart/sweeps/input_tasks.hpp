#pragma once

#include "codelets/sart/tasks.hpp"
#include "operations/sart/masks_and_start.hpp"

namespace asterism::sart {

inline constexpr runtime::Codelet read_codelet{
    .name = "sart_read", .version = 1, .unit = "byte", .has_cuda = false};

/// Reads the start images or the sinogram masks of some slices.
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

/// Refuses line integrals that are not finite, unless they are masked. Interpolating them, like a
/// detector's dead pixels, would have SART fit values that nobody measured.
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
  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::sart
