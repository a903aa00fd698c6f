#include "integrate/destination.hpp"

#include "integrate/axes.hpp"
#include "integrate/settings.hpp"
#include "io/curve_text.hpp"
#include "io/numbered_name.hpp"
#include "io/png.hpp"
#include "io/text.hpp"
#include "runtime/fail.hpp"
#include "runtime/log.hpp"

namespace asterism::integrate {
namespace {

void find_patterns(const Demand& demand, std::span<const double> factors,
                   const SumsView<const double>& sums, Patterns& patterns) {
  const bool is_azimuthal = error_model_of(demand.options) == ErrorModel::azimuthal;
  const std::size_t cells = factors.size() * sums.bins;
  for (auto* values : {&patterns.intensities, &patterns.errors})
    values->assign(cells, demand.options.empty);
  for (auto* values :
       {&patterns.signals, &patterns.normalisations, &patterns.variances, &patterns.counts})
    values->assign(cells, 0);
  for (std::size_t frame = 0; frame < factors.size(); ++frame) {
    for (std::size_t bin = 0, i = frame * sums.bins; bin < sums.bins; ++bin, ++i) {
      const double normalisation = factors[frame] * sums(frame, normalisation_sum, bin);
      if (normalisation == 0) continue;
      patterns.signals[i] = sums(frame, signal_sum, bin);
      patterns.counts[i] = sums(frame, count_sum, bin);
      patterns.normalisations[i] = normalisation;
      patterns.variances[i] =
          is_azimuthal ? sums.azimuthal_variance(frame, bin) : sums(frame, variance_sum, bin);
      patterns.intensities[i] = patterns.signals[i] / normalisation;
      patterns.errors[i] = std::sqrt(patterns.variances[i]) / std::abs(normalisation);
    }
  }
}

}  // namespace

runtime::OutputPlan plan_outputs(const Demand& demand, const std::string& series_key) {
  static const runtime::OutputKind curves{"curves", {"Asterism integrate"}};
  const IntegrateOptions& options = demand.options;
  const std::string& name = options.output;
  if (name.empty()) return {};
  const int frames = demand.source.count;
  const io::NumberedName numbered(name);
  runtime::OutputPlan plan = numbered.plan({demand.source.first, frames}, curves, series_key);
  if (io::is_hdf5_name(name) && !numbered.has_field()) return plan;
  const std::string extension = io::extension_of(name);
  if (extension != "dat" && extension != "xy" && extension != "chi")
    fail_input("-o is '{}'; expected .dat, .xy, .chi, a pattern such as curve-%04d.dat, or one .h5",
               name);
  if (options.azimuthal_bins) fail_input("-o is '{}', but a cake needs an .h5 file", name);
  if (frames > 1 && !numbered.has_field()) {
    fail_input(
        "-o is '{}', which holds one curve, but there are {} frames; use .h5, a pattern such as "
        "curve-%04d.dat, or --frames",
        name, frames);
  }
  return plan;
}

Destination::Destination(runtime::Run& run, const Demand& demand, runtime::OutputPlan plan)
    : run_(run), demand_(demand), plan_(std::move(plan)), files_(plan_.files.size()) {
  if (files_.empty()) {
    const std::size_t cells = demand.factors.size() * demand.layout.bins();
    run.engine().require_memory(static_cast<double>(2 * cells * sizeof(float)),
                                "returning all the curves");
    intensities_.resize(cells);
    errors_.resize(cells);
  } else if (io::is_hdf5_name(plan_.files[0].path)) {
    nexus_.emplace(files_[0].emplace_back(plan_.files[0].path), demand);
  }
}

std::size_t Destination::frames_per_write() const {
  return nexus_ ? divide_up(std::size_t{1} << 16U, demand_.layout.bins()) : 1;
}

void Destination::write(std::size_t number, std::size_t frames,
                        const SumsView<const double>& sums) {
  // Fresh memory for each batch would cost as much as writing it.
  thread_local Patterns patterns;
  find_patterns(demand_, std::span(demand_.factors).subspan(number, frames), sums, patterns);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const std::span counts(&sums(frame, count_sum, 0), sums.bins);
    if (std::ranges::all_of(counts, [](double count) { return count == 0; })) ++empty_frames_;
  }
  if (number == 0)
    preview_.assign(patterns.intensities.data(), patterns.intensities.data() + sums.bins);
  if (nexus_) return nexus_->write(number * sums.bins, patterns);
  if (!files_.empty()) return write_text(number, patterns);
  const auto narrow = [](double value) { return static_cast<float>(value); };
  std::ranges::transform(patterns.intensities, &intensities_[number * sums.bins], narrow);
  std::ranges::transform(patterns.errors, &errors_[number * sums.bins], narrow);
}

void Destination::write_text(std::size_t number, const Patterns& pattern) {
  const frames::Source& source = demand_.source;
  const std::string extension = io::extension_of(plan_.files[number].path);
  const std::vector<double> radial = centres_of(demand_.layout.radial);
  const io::CurveText curve{
      fmt::format("Asterism {} integrate of {}: {}{}", version(),
                  source.frames->name_of(source.first + static_cast<int>(number)),
                  describe_method(demand_),
                  plan_.series_key.empty() ? "" : "; " + plan_.series_key),
      fmt::format("format: 1\n{}settings: {}", format_poni(demand_.poni), format_settings(demand_)),
      demand_.unit.name,
      radial,
      pattern.intensities,
      extension == "dat" ? std::span(pattern.errors) : std::span<const double>()};
  runtime::OutputFile& file = files_[number].emplace_back(plan_.files[number].path);
  file.write(extension == "chi" ? format_chi(curve) : format_columns(curve));
  file.close();
}

void Destination::check() const {
  if (empty_frames_ == demand_.source.count) {
    fail_input("no pixel falls in any bin: all are masked, dummies or outside the range ({})",
               describe_method(demand_));
  }
  if (empty_frames_ > 0)
    log(run_.options(), LogLevel::warning, "{} frames have no valid pixel", empty_frames_.load());
}

void Destination::finish() {
  if (!run_.options().preview.empty()) {
    std::ranges::replace_if(
        preview_, [](float value) { return !std::isfinite(value); }, 0.0F);
    const Layout& layout = demand_.layout;
    run_.create(run_.options().preview)
        .write(layout.chi ? io::draw_image(preview_, static_cast<std::size_t>(layout.radial.bins))
                          : io::draw_curve(preview_));
  }
  std::list<runtime::OutputFile> all;
  for (std::list<runtime::OutputFile>& one : files_) all.splice(all.end(), one);
  run_.adopt(std::move(all));
}

void Destination::hand_over(IntegrateResult& result) {
  result.intensities = std::move(intensities_);
  result.errors = std::move(errors_);
}

void WriteTask::run(const runtime::CpuContext& on) const {
  const std::size_t step = destination->frames_per_write();
  const std::size_t fields = destination->demand().fields();
  const std::size_t bins = destination->demand().layout.bins();
  const auto frames = static_cast<std::size_t>(count);
  on.team.share(divide_up(frames, step), [&](std::size_t i) {
    destination->write(static_cast<std::size_t>(first) + i * step,
                       std::min(step, frames - i * step),
                       {on.arrays[sums] + i * step * fields * bins, fields, bins});
  });
}

}  // namespace asterism::integrate
