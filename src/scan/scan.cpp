#include "scan/scan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "base/files/checksum.hpp"
#include "base/numbers_text.hpp"
#include "codelets/scan/zingers.hpp"

namespace asterism::scan {
namespace {

Span widened(const Span& rows, int margin, int height) {
  const int first = std::max(rows.first - margin, 0);
  return {first, std::min(rows.end() + margin, height) - first};
}

// What undoing right angles of roll does to a place on an image of this size.
Place turned(Place place, Place size, int right_angles) {
  for (int i = 0; i < (right_angles % 4 + 4) % 4; ++i) {
    place = {place.y, size.x - place.x};
    std::swap(size.x, size.y);
  }
  return place;
}

}  // namespace

std::optional<io::StridedImages> Scan::views_in_memory() const {
  const std::optional<io::StridedImages> images = pages.frames->in_memory();
  if (!images || !sinograms) return images;
  return images->has_groups() ? std::nullopt
                              : std::optional(images->with_images_and_rows_swapped());
}

Place Scan::detector_size() const {
  const Place size{1.0 * frame_width(), 1.0 * frame_height()};
  return right_angles % 2 == 0 ? size : Place{size.y, size.x};
}

Place Scan::on_frames(Place place) const { return turned(place, detector_size(), right_angles); }

Place Scan::on_detector(Place place) const {
  return turned(place, {1.0 * frame_width(), 1.0 * frame_height()}, -right_angles);
}

Roll Scan::roll_of(Place origin, double degrees) const {
  const Place place = on_frames(origin);
  return Roll::about({place.x / bin, place.y / bin}, degrees - undone_roll, height);
}

RowNeeds Scan::needs(const Span& rows, const Roll& roll) const {
  const Span rolled = roll.source_rows(rows, width, height);
  const Span filtered = widened(rolled, phase_margin(), height);
  return {rolled, filtered,
          widened({filtered.first * bin, filtered.count * bin},
                  zinger_threshold > 0 ? zinger_reach : 0, frame_height())};
}

// The filter's kernel falls by e in each of its lengths, but sampling gives it a slow ripple too.
int Scan::phase_margin() const {
  return phase_strength > 0
             ? static_cast<int>(12 * std::sqrt(phase_strength) / (2 * std::numbers::pi)) + 64
             : 0;
}

int Scan::margin() const {
  return phase_margin() + (zinger_threshold > 0 ? zinger_reach : 0) +
         (most_roll > 0 ? static_cast<int>(most_roll * width / 2) + Unrolling::reach + 1 : 0);
}

double Scan::pixels_read(int rows) const {
  return 1.0 * std::min(rows + 2 * margin(), height) * bin * frame_width();
}

std::string describe_steps(const Scan& scan, const ScanOptions& options) {
  std::string text = scan.signal == Signal::transmission ? "transmission" : "line integrals";
  if (scan.signal == Signal::counts) {
    int flats = 0;
    for (const io::FrameSet& series : scan.flats) flats += series.size();
    text = fmt::format("{}, {}", counted(flats, "flat"), counted(scan.darks.size(), "dark"));
  }
  if (const std::string more = describe_further_steps(scan); !more.empty()) text += ", " + more;
  if (options.delta_beta) {
    text += fmt::format(", Paganin with delta/beta {} over {:.3g} pixels", *options.delta_beta,
                        scan.bin * std::sqrt(scan.phase_strength) / (2 * std::numbers::pi));
  }
  if (scan.ring_window) text += fmt::format(", rings removed over {} columns", *scan.ring_window);
  return text;
}

std::string describe_further_steps(const Scan& scan) {
  std::string text;
  const auto add = [&](const std::string& step) { text += (text.empty() ? "" : ", ") + step; };
  if (scan.views() < scan.stored_views()) {
    add(fmt::format("a choice ({:08x}) of {} stored views",
                    checksum(std::as_bytes(std::span(scan.view_numbers))), scan.stored_views()));
  }
  if (scan.is_flipped) add("the detector's flips undone");
  if (scan.flat_series() > 1)
    add(fmt::format("flats interpolated between {} series", scan.flat_series()));
  if (scan.zinger_threshold > 0)
    add(fmt::format("zingers above {} removed", scan.zinger_threshold));
  if (const AirColumns& air = scan.air; air.count > 0) {
    add(air.first == air.other_first
            ? fmt::format("air in columns {} to {}", air.first, air.first + air.count - 1)
            : "the background at the edges subtracted");
  }
  if (scan.bin > 1) add(fmt::format("binned by {}", scan.bin));
  return text;
}

}  // namespace asterism::scan
