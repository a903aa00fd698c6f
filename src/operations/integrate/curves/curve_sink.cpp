#include "operations/integrate/curves/curve_sink.hpp"

#include "base/fail.hpp"
#include "io/beamline/curve_text.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/plots/png.hpp"
#include "operations/integrate/bins/axes.hpp"
#include "operations/integrate/curves/settings.hpp"

namespace asterism::integrate {

CurveSink::CurveSink(runtime::Run& run, const Demand& demand, OutputPlan plan, Omissions& omissions)
    : run_(run),
      demand_(demand),
      plan_(std::move(plan)),
      files_(plan_.files.size()),
      omissions_(omissions) {
  if (files_.empty()) {
    const std::size_t cells = demand.curves() * demand.layout.bins();
    run.engine().require_memory(static_cast<double>(2 * cells * sizeof(float)),
                                "returning all the curves");
    intensities_.resize(cells);
    errors_.resize(cells);
  } else if (io::is_hdf5_name(plan_.files[0].path)) {
    nexus_.emplace(files_[0].emplace_back(plan_.files[0].path), demand);
  }
}

std::size_t CurveSink::frames_per_write() const {
  return nexus_ ? divide_up(std::size_t{1} << 16U, demand_.layout.bins()) : 1;
}

void CurveSink::write(std::size_t number, std::size_t frames, const SumsView<const double>& sums) {
  // Fresh memory for each batch would cost as much as writing it.
  thread_local Curves curves;
  const auto factors = std::span(demand_.factors).subspan(number, frames);
  omissions_.add_frames(factors, sums);
  curves.take_sums(demand_, factors, sums);
  if (demand_.options.sum) return add_to_totals(number, frames, curves);
  write_curves(number, curves);
}

void CurveSink::add_to_totals(std::size_t number, std::size_t frames, const Curves& curves) {
  const std::vector<Span>& groups = demand_.groups;
  const std::lock_guard lock(mutex_);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const auto group =
        std::ranges::upper_bound(groups, static_cast<int>(number + frame), {}, &Span::end);
    const auto curve = static_cast<std::size_t>(group - groups.begin());
    Total& total = totals_[curve];
    total.curves.add(curves, frame, demand_.layout.bins());
    if (++total.frames < group->count) continue;
    write_curves(curve, total.curves);
    totals_.erase(curve);
  }
}

void CurveSink::write_curves(std::size_t number, Curves& curves) {
  const std::size_t bins = demand_.layout.bins();
  curves.divide(demand_);
  omissions_.add_curves(curves);
  if (number == 0) preview_.assign(curves.intensities.data(), curves.intensities.data() + bins);
  if (nexus_) return nexus_->write(number * bins, curves);
  if (!files_.empty()) return write_text(number, curves);
  const auto narrow = [](double value) { return static_cast<float>(value); };
  std::ranges::transform(curves.intensities, &intensities_[number * bins], narrow);
  std::ranges::transform(curves.errors, &errors_[number * bins], narrow);
}

void CurveSink::write_text(std::size_t number, const Curves& curve) {
  const std::string extension = io::extension_of(plan_.files[number].path);
  const std::vector<double> radial = centres_of(demand_.layout.radial);
  const io::CurveText text{
      fmt::format("Asterism {} integrate of {}: {}{}", version(), describe_source(demand_, number),
                  describe_method(demand_),
                  plan_.series_key.empty() ? "" : "; " + plan_.series_key),
      fmt::format("format: 1\n{}settings: {}", format_poni(demand_.poni), format_settings(demand_)),
      demand_.unit.name,
      radial,
      curve.intensities,
      extension == "dat" || extension == "xye" ? std::span(curve.errors)
                                               : std::span<const double>()};
  OutputFile& file = files_[number].emplace_back(plan_.files[number].path);
  file.write(extension == "chi" ? format_chi(text) : format_columns(text));
  file.close();
}

void CurveSink::check() const {
  if (omissions_.are_all_frames_empty()) {
    fail_input("no pixel falls in any bin: all are masked, dummies or outside the range ({})",
               describe_method(demand_));
  }
  omissions_.report(demand_, run_.options());
}

void CurveSink::finish() {
  if (!run_.options().preview.empty()) {
    std::ranges::replace_if(
        preview_, [](float value) { return !std::isfinite(value); }, 0.0F);
    const Layout& layout = demand_.layout;
    run_.create(run_.options().preview)
        .write(layout.chi ? io::draw_image(preview_, static_cast<std::size_t>(layout.radial.bins))
                          : io::draw_curve(preview_));
  }
  std::list<OutputFile> all;
  for (std::list<OutputFile>& one : files_) all.splice(all.end(), one);
  run_.adopt(std::move(all));
}

void CurveSink::hand_over(IntegrateResult& result) {
  result.intensities = std::move(intensities_);
  result.errors = std::move(errors_);
}

void WriteCurvesTask::run(const runtime::CpuContext& on) const {
  const std::size_t step = sink->frames_per_write();
  const std::size_t fields = sink->demand().fields();
  const std::size_t bins = sink->demand().layout.bins();
  const auto frames = static_cast<std::size_t>(count);
  on.team.share(divide_up(frames, step), [&](std::size_t i) {
    if (i == 0)
      sink->omissions().add_tallies({on.arrays[sums] + frames * fields * bins, tally_count});
    sink->write(static_cast<std::size_t>(first) + i * step, std::min(step, frames - i * step),
                {on.arrays[sums] + i * step * fields * bins, fields, bins});
  });
}

}  // namespace asterism::integrate
