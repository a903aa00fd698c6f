#include "scan/sampler.hpp"

#include "runtime/tasks/team.hpp"
#include "scan/defects/defects.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::scan {

Normalisation normalisation_of(const Scan& scan, const LineIntegrals& lines,
                               std::size_t responses_each) {
  return {.raw_is_float = scan.raw_type() == io::PixelType::float32,
          .is_transmission = scan.signal != Signal::line_integrals,
          .lines = lines,
          .flat_stride = scan.flat_series() > 1 ? static_cast<std::ptrdiff_t>(responses_each) : 0,
          .zinger_threshold = scan.zinger_threshold,
          .air = scan.air};
}

Sampler::Sampler(const runtime::Engine& engine, const Scan& scan, const Span& rows,
                 const Roll& roll)
    : engine_(engine),
      scan_(&scan),
      rows_(rows),
      roll_(roll),
      source_(roll.source_rows(rows, scan.frame_width(), scan.frame_height())),
      responses_(measure_responses(engine, scan, source_, false)) {}

Sampler Sampler::around(const runtime::Engine& engine, const Scan& scan, Place origin, double roll,
                        int most) {
  const int height = scan.frame_height();
  // Turned rows near the top and the bottom run out of the frame.
  const double whole = height - scan.frame_width() * std::abs(Roll::about({}, roll, 0).sine);
  const int count = std::min({height, most, std::max(static_cast<int>(whole), height / 2)});
  const auto first =
      static_cast<int>(std::clamp(std::round(origin.y - count / 2.0), 0.0, 1.0 * (height - count)));
  return {engine, scan, {first, count}, Roll::about(origin, roll, height)};
}

void Sampler::require_beam() const { require_open_beam(responses_, *scan_, source_); }

std::vector<float> Sampler::prepare(int view, const float* raw, bool logarithm) const {
  const int width = scan_->frame_width();
  std::vector<float> values(source_.size() * static_cast<std::size_t>(width));
  const LineIntegrals lines{values.data(), 1, source_.count, width, 0, source_.count};
  PixelCounts counts{};
  Normalisation n = normalisation_of(*scan_, lines, values.size());
  n.raw = raw;
  n.raw_is_float = true;
  n.responses = responses_.data();
  n.takes_logarithm = logarithm && n.is_transmission;
  n.counts = &counts;
  if (n.flat_stride > 0) n.flat_places = &scan_->flat_places[static_cast<std::size_t>(view)];
  runtime::Team::Shared normalising;
  normalise(n, runtime::Team(0, 1, normalising));
  if (roll_.is_none()) return values;

  std::vector<float> turned(rows_.size() * static_cast<std::size_t>(width));
  runtime::Team::Shared turning;
  resample(roll_.unrolling(lines, source_, {turned.data(), 1, rows_.count, width, 0, rows_.count},
                           rows_),
           runtime::Team(0, 1, turning));
  return turned;
}

void Sampler::visit(std::span<const int> stored_views, const Visitor& visitor,
                    bool logarithm) const {
  const std::size_t size = source_.size() * static_cast<std::size_t>(scan_->frame_width());
  // For each batch, a compressed sinogram is unpacked once, and a GPU is asked once.
  const bool is_packed = scan_->sinograms && scan_->pages.frames->about.rows_per_chunk > 1;
  const std::optional<io::StridedImages> array = scan_->views_in_memory();
  const std::size_t pixels = is_packed ? 1U << 23U : array && array->is_on_gpu() ? 1U << 19U : 0;
  const std::size_t batch = std::max<std::size_t>(pixels / size, 1);
  engine_.parallel_for(divide_up(stored_views.size(), batch), [&](std::size_t number) {
    const auto rest = stored_views.subspan(number * batch);
    const auto views = rest.first(std::min(batch, rest.size()));
    std::vector<float> raw(views.size() * size);
    read_views(*scan_, views, source_, raw);
    for (std::size_t i = 0; i < views.size(); ++i)
      visitor(number * batch + i, prepare(views[i], &raw[i * size], logarithm));
  });
}

}  // namespace asterism::scan
