#include "scan/tasks/preprocessor.hpp"

#include "base/log.hpp"
#include "fft/line_fft.hpp"
#include "pipeline/array_tasks.hpp"
#include "scan/defects/defects.hpp"
#include "scan/sampler.hpp"

namespace asterism::scan {
namespace {

Span rows_read(const Scan& scan, const std::vector<Block>& blocks) {
  Span rows;
  for (const Block& block : blocks) rows = rows.joined(scan.needs(block.rows, block.roll).read);
  return rows;
}

std::vector<PixelResponse> checked_responses(const runtime::Engine& engine, const Scan& scan,
                                             const Span& rows) {
  const runtime::PauseWorkers pause;
  std::vector<PixelResponse> responses = measure_responses(engine, scan, rows, !scan.is_awaited);
  require_open_beam(responses, scan, rows);
  return responses;
}

std::vector<float> flat_places_of(const Scan& scan) {
  std::vector<float> places;
  for (std::size_t i = 0; scan.flat_series() > 1 && i < scan.view_numbers.size(); ++i)
    places.push_back(scan.flat_places[static_cast<std::size_t>(scan.view_numbers[i])]);
  return places;
}

/// Without their values.
LineIntegrals lines_of(const Block& block, int width, const Span& rows, const Span& kept) {
  return {nullptr, block.views.count, rows.count, width, kept.first - rows.first, kept.count};
}

}  // namespace

PhaseFilter phase_filter_for(const LineIntegrals& lines, int margin, double strength) {
  // Rows beyond the kept ones are margin already.
  const int missing =
      margin - std::min(lines.first_kept, lines.rows - lines.first_kept - lines.kept);
  return {lines, fft::smooth_length(lines.rows + 2 * missing),
          fft::smooth_length(lines.width + 2 * margin), static_cast<float>(strength)};
}

Preprocessor::Preprocessor(runtime::Job& job, const Scan& scan, const std::vector<Block>& blocks,
                           int in_flight, double read_ahead_bytes)
    : job_(job),
      scan_(scan),
      block_count_(blocks.size()),
      rows_(rows_read(scan, blocks)),
      responses_(checked_responses(job.engine(), scan, rows_)),
      flat_places_(flat_places_of(scan)) {
  int rows = 1;
  bool has_all_views = true;
  for (const Block& block : blocks) {
    const int most_rows = std::max(scan.needs(block.rows, block.roll).read.count, block.rows.count);
    capacity_ = std::max(capacity_, block.views.size() * static_cast<std::size_t>(most_rows) *
                                        static_cast<std::size_t>(scan.frame_width()));
    rows = std::max(rows, block.rows.count);
    has_all_views = has_all_views && block.views.count == scan.views();
  }
  const std::size_t raw_bytes = capacity_ * bytes_of(scan.raw_type());
  if (has_all_views && !scan.sinograms) {
    constexpr double most_arrays = 512;
    const double in_chunk = divide_up(scan.pages.frames->about.rows_per_chunk, rows * scan.bin);
    blocks_per_read_ = static_cast<std::size_t>(std::clamp(
        std::min(in_chunk, read_ahead_bytes / static_cast<double>(raw_bytes)), 1.0, most_arrays));
  }
  raws_ = {block_count_, blocks_per_read_ - 1 + static_cast<std::size_t>(in_flight),
           raw_bytes / sizeof(std::uint16_t)};
  spares_ = {0, static_cast<std::size_t>(in_flight), capacity_};
  for (int i = 0; i < in_flight; ++i) counts_.emplace_back(std::vector<PixelCounts>(1));
}

std::size_t Preprocessor::units_per_claim(std::size_t units, int ranks) const {
  return std::clamp<std::size_t>(blocks_per_read_ * units / block_count_, 1,
                                 divide_up(units, static_cast<std::size_t>(ranks)));
}

void Preprocessor::read_ahead() {
  const auto& [first, source] = queued_.front();
  if (const auto array = source->views_in_memory(); array && job_.keep_on(array->device)) {
    job_.submit(pipeline::LoadArrayTask{
        array->part({0, first.views.count}, scan_.needs(first.rows, first.roll).read),
        raws_.unpinned(read_++).handle, scan_.raw_type(), view_numbers_,
        static_cast<std::size_t>(first.views.first)});
    return;
  }
  ReadViewsTask task{source, first.views, {}, {}};
  for (; read_ < next_ + std::min(blocks_per_read_, queued_.size()); ++read_) {
    const Block& block = queued_[read_ - next_].first;
    task.rows.push_back(scan_.needs(block.rows, block.roll).read);
    task.raws.push_back(raws_[read_]);
  }
  job_.submit(std::move(task));
}

LineIntegrals Preprocessor::submit_next(runtime::Ref<float> lines,
                                        const runtime::ConsumerHint& consumer) {
  if (next_ == read_) read_ahead();
  const Block block = queued_.front().first;
  queued_.pop_front();
  const auto [rolled, filtered, read] = scan_.needs(block.rows, block.roll);
  const bool bins = scan_.bin > 1;
  const bool unrolls = !block.roll.is_none();
  // Each of those two moves the values to the other array, and they have to end in `lines`.
  runtime::Ref<float> here = lines;
  runtime::Ref<float> other = bins || unrolls ? spares_[next_] : lines;
  if (bins != unrolls) std::swap(here, other);

  const int bin_rows = std::min(scan_.bin, scan_.frame_height());
  LineIntegrals shape =
      lines_of(block, scan_.frame_width(), read,
               bins ? Span{filtered.first * bin_rows, filtered.count * bin_rows} : rolled);
  const auto width = static_cast<std::size_t>(shape.width);
  NormaliseTask task{.raw = raws_[next_],
                     .responses = responses_,
                     .first_response = static_cast<std::size_t>(read.first - rows_.first) * width,
                     .lines = here,
                     .counts = counts_[next_ % counts_.size()],
                     .shape = normalisation_of(scan_, shape, rows_.size() * width),
                     .flat_places = flat_places_,
                     .first_view = block.views.first};
  // Binning and the phase filter work on the transmission.
  const bool takes_logarithm = task.shape.is_transmission && scan_.phase_strength == 0;
  task.shape.takes_logarithm = takes_logarithm && !bins;
  job_.submit(task, consumer);
  pixels_ += 1.0 * shape.views * shape.rows * shape.width;

  if (bins) {
    const LineIntegrals binned = lines_of(block, scan_.width, filtered, rolled);
    job_.submit(
        PixelBinningTask{{here, other, {shape, binned, scan_.bin, bin_rows, takes_logarithm}}},
        consumer);
    shape = binned;
    std::swap(here, other);
  }
  if (scan_.phase_strength > 0)
    job_.submit(
        PhaseTask{{here, phase_filter_for(shape, scan_.phase_margin(), scan_.phase_strength)}},
        consumer);
  if (scan_.ring_window) job_.submit(RingTask{{here, {shape, *scan_.ring_window}}}, consumer);
  if (unrolls) {
    const LineIntegrals upright = lines_of(block, scan_.width, block.rows, block.rows);
    job_.submit(UnrollTask{{here, other, block.roll.unrolling(shape, rolled, upright, block.rows)}},
                consumer);
    shape = upright;
  }
  ++next_;
  return shape;
}

void Preprocessor::report(runtime::Run& run) const {
  PixelCounts own{};
  for (const runtime::Data<PixelCounts>& counts : counts_) {
    own.repaired += counts.fetch()[0].repaired;
    own.floored += counts.fetch()[0].floored;
    own.zingers += counts.fetch()[0].zingers;
  }
  const std::vector<double> totals =
      run.ranks().sum({pixels_, static_cast<double>(own.repaired), static_cast<double>(own.floored),
                       static_cast<double>(own.zingers)});
  const auto tell = [&](double count, std::string_view what) {
    if (count == 0) return;
    const double share = count / totals[0];
    log(run.options(), share > 1e-3 ? LogLevel::warning : LogLevel::info,
        "{:.0f} pixels ({:.2g}% of those read) {}", count, 100 * share, what);
  };
  tell(totals[1], "were dead, stuck, zero or not finite, and were interpolated along their row");
  tell(totals[2], "had no counts above the dark, and were given a transmission of 1e-6");
  if (totals[3] > 0) log(run.options(), LogLevel::info, "{:.0f} zingers were removed", totals[3]);
}

}  // namespace asterism::scan
