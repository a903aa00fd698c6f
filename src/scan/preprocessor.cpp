#include "scan/preprocessor.hpp"

#include <bit>

#include "runtime/log.hpp"

namespace asterism::scan {
namespace {

// A multiple of 8 that FFTs are quick at.
int smooth_size(int least) {
  const auto power = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(least, 64))));
  for (const int eighths : {5, 6}) {
    if (power / 8 * eighths >= least) return power / 8 * eighths;
  }
  return power;
}

}  // namespace

PhaseFilter phase_filter_for(const Lines& lines, int margin, double strength) {
  // Rows beyond the kept ones are margin already.
  const int missing =
      margin - std::min(lines.first_kept, lines.rows - lines.first_kept - lines.kept);
  return {lines, smooth_size(lines.rows + 2 * missing), smooth_size(lines.width + 2 * margin),
          static_cast<float>(strength)};
}

Span Preprocessor::rows_of(const Scan& scan, const std::vector<Block>& blocks) {
  Span rows;
  for (const Block& block : blocks) rows = rows.joined(scan.with_margin(block.rows));
  return rows;
}

Preprocessor::Preprocessor(runtime::Job& job, const Scan& scan,
                           const std::vector<PixelResponse>& responses, Setup setup)
    : job_(job), scan_(scan), setup_(std::move(setup)), responses_(responses) {
  int rows = 1;
  bool has_all_views = true;
  for (const Block& block : setup_.blocks) {
    capacity_ = std::max(capacity_, block.views.size() * scan.with_margin(block.rows).size() *
                                        static_cast<std::size_t>(scan.width));
    rows = std::max(rows, block.rows.count);
    has_all_views = has_all_views && block.views.count == scan.views();
  }
  const std::size_t raw_bytes = capacity_ * bytes_of(scan.raw_type());
  if (has_all_views && !scan.sinograms) {
    constexpr double most_arrays = 512;
    const double in_chunk = divide_up(scan.pages.frames->about.rows_per_chunk, rows);
    blocks_per_read_ = static_cast<std::size_t>(
        std::clamp(std::min(in_chunk, setup_.read_ahead_bytes / static_cast<double>(raw_bytes)),
                   1.0, most_arrays));
  }
  raws_ = {setup_.blocks.size(), blocks_per_read_ - 1 + static_cast<std::size_t>(setup_.in_flight),
           raw_bytes / sizeof(std::uint16_t)};
  for (int i = 0; i < setup_.in_flight; ++i) counts_.emplace_back(std::vector<PixelCounts>(1));
}

std::size_t Preprocessor::units_per_claim(std::size_t units, int ranks) const {
  return std::clamp<std::size_t>(blocks_per_read_ * units / setup_.blocks.size(), 1,
                                 divide_up(units, static_cast<std::size_t>(ranks)));
}

void Preprocessor::read_ahead() {
  ReadTask task{&scan_, {}, {}};
  for (; read_ < next_ + std::min(blocks_per_read_, queued_.size()); ++read_) {
    task.blocks.push_back(queued_[read_ - next_]);
    task.raws.push_back(raws_[read_]);
  }
  job_.submit(std::move(task));
}

Lines Preprocessor::submit_next(runtime::Ref<float> lines, const runtime::Sequel& sequel) {
  if (next_ == read_) read_ahead();
  const Block block = queued_.front();
  queued_.pop_front();
  const Span rows = scan_.with_margin(block.rows);
  const Lines shape{
      nullptr,         block.views.count, rows.count, scan_.width, block.rows.first - rows.first,
      block.rows.count};
  const bool is_transmission = scan_.signal != Signal::line_integrals;
  const NormaliseTask normalising{
      .raw = raws_[next_],
      .responses = responses_,
      .first_response = static_cast<std::size_t>(rows.first - rows_.first) *
                        static_cast<std::size_t>(scan_.width),
      .lines = lines,
      .counts = counts_[next_ % counts_.size()],
      .shape = {.raw_is_float = scan_.raw_type() == io::PixelType::float32,
                .is_transmission = is_transmission,
                .takes_logarithm = is_transmission && scan_.phase_strength == 0,
                .lines = shape}};
  job_.submit(normalising, sequel);
  if (scan_.phase_strength > 0)
    job_.submit(PhaseTask{{lines, phase_filter_for(shape, scan_.margin(), scan_.phase_strength)}},
                sequel);
  if (scan_.ring_window) job_.submit(RingTask{{lines, {shape, *scan_.ring_window}}}, sequel);
  pixels_ += normalising.work();
  ++next_;
  return shape;
}

void Preprocessor::report(runtime::Run& run) const {
  PixelCounts own{};
  for (const runtime::Data<PixelCounts>& counts : counts_) {
    own.repaired += counts.fetch()[0].repaired;
    own.floored += counts.fetch()[0].floored;
  }
  const std::vector<double> totals = run.ranks().sum(
      {pixels_, static_cast<double>(own.repaired), static_cast<double>(own.floored)});
  const auto tell = [&](double count, std::string_view what) {
    if (count == 0) return;
    const double share = count / totals[0];
    log(run.options(), share > 1e-3 ? LogLevel::warning : LogLevel::info,
        "{:.0f} pixels ({:.2g}% of those read) {}", count, 100 * share, what);
  };
  tell(totals[1], "were not finite or had no open beam, and were interpolated along their row");
  tell(totals[2], "had no counts above the dark, and were given a transmission of 1e-6");
}

}  // namespace asterism::scan
