#include "integrate/destination.hpp"

#include "integrate/settings.hpp"
#include "io/curve_text.hpp"
#include "io/file_series.hpp"
#include "io/png.hpp"
#include "io/text.hpp"
#include "runtime/fail.hpp"
#include "runtime/log.hpp"

namespace asterism::integrate {
namespace {

Pattern pattern_of(const Demand& demand, double factor, const SumsView<const double>& sums,
                   std::size_t frame) {
  const bool is_azimuthal = error_model_of(demand.options) == ErrorModel::azimuthal;
  const std::vector<double> empty(sums.bins, demand.options.empty);
  const std::vector<double> zeros(sums.bins);
  Pattern pattern{empty,
                  empty,
                  zeros,
                  zeros,
                  {&sums(frame, signal_sum, 0), sums.bins},
                  {&sums(frame, count_sum, 0), sums.bins}};
  for (std::size_t bin = 0; bin < sums.bins; ++bin) {
    const double normalisation = factor * sums(frame, normalisation_sum, bin);
    if (normalisation == 0) continue;
    const double variance =
        is_azimuthal ? sums.azimuthal_variance(frame, bin) : sums(frame, variance_sum, bin);
    pattern.intensities[bin] = pattern.signals[bin] / normalisation;
    pattern.errors[bin] = std::sqrt(variance) / std::abs(normalisation);
    pattern.normalisations[bin] = normalisation;
    pattern.variances[bin] = variance;
  }
  return pattern;
}

}  // namespace

std::vector<std::filesystem::path> name_outputs(const IntegrateOptions& options, int frames) {
  const std::string& name = options.output;
  std::vector<std::filesystem::path> numbered = io::number_files(name, frames);
  if (io::is_hdf5_name(name) && numbered.empty()) return {name};
  const std::string extension = io::extension_of(name);
  if (extension != "dat" && extension != "xy" && extension != "chi")
    fail_input("-o is '{}'; expected .dat, .xy, .chi, a pattern such as curve-%04d.dat, or one .h5",
               name);
  if (options.azimuthal_bins) fail_input("-o is '{}', but a cake needs an .h5 file", name);
  if (!numbered.empty()) return numbered;
  if (frames > 1) {
    fail_input(
        "-o is '{}', which holds one curve, but there are {} frames; use .h5, a pattern such as "
        "curve-%04d.dat, or --frames",
        name, frames);
  }
  return {name};
}

Destination::Destination(const Demand& demand, std::vector<std::filesystem::path> paths,
                         const RunOptions& options)
    : demand_(demand), options_(options), paths_(std::move(paths)), files_(paths_.size()) {
  if (io::is_hdf5_name(paths_[0])) nexus_.emplace(files_[0].emplace_back(paths_[0]), demand);
}

void Destination::write(std::size_t number, const SumsView<const double>& sums,
                        std::size_t frame_in_sums) {
  const Pattern pattern = pattern_of(demand_, demand_.factors[number], sums, frame_in_sums);
  if (std::ranges::all_of(pattern.counts, [](double count) { return count == 0; })) ++empty_frames_;
  if (number == 0) preview_.assign(pattern.intensities.begin(), pattern.intensities.end());
  if (nexus_) return nexus_->write(number, pattern);
  write_text(number, pattern);
}

void Destination::write_text(std::size_t number, const Pattern& pattern) {
  const frames::Source& source = demand_.source;
  const std::string extension = io::extension_of(paths_[number]);
  const std::vector<double> radial = centres_of(demand_.layout.radial);
  const io::CurveText curve{
      fmt::format("Asterism {} integrate of {}: {}", version(),
                  source.frames->name_of(source.first + static_cast<int>(number)),
                  describe_method(demand_)),
      fmt::format("format: 1\n{}settings: {}", format_poni(demand_.poni), format_settings(demand_)),
      demand_.unit.name,
      radial,
      pattern.intensities,
      extension == "dat" ? std::span(pattern.errors) : std::span<const double>()};
  runtime::OutputFile& file = files_[number].emplace_back(paths_[number]);
  file.write(extension == "chi" ? format_chi(curve) : format_columns(curve));
  file.close();
}

void Destination::finish(runtime::Run& run) {
  if (empty_frames_ == demand_.source.count) {
    fail_input("no pixel falls in any bin: all are masked, dummies or outside the range ({})",
               describe_method(demand_));
  }
  if (empty_frames_ > 0)
    log(options_, LogLevel::warning, "{} frames have no valid pixel", empty_frames_.load());
  if (!options_.preview.empty()) {
    std::ranges::replace_if(
        preview_, [](float value) { return !std::isfinite(value); }, 0.0F);
    const Layout& layout = demand_.layout;
    run.create(options_.preview)
        .write(layout.chi ? io::draw_image(preview_, static_cast<std::size_t>(layout.radial.bins))
                          : io::draw_curve(preview_));
  }
  std::list<runtime::OutputFile> all;
  for (std::list<runtime::OutputFile>& one : files_) all.splice(all.end(), one);
  run.adopt(std::move(all));
}

std::vector<runtime::Access> WriteTask::accesses() const {
  std::vector all = {reads(sums)};
  if (batch.damage) all.push_back(reads(*batch.damage));
  return all;
}

void WriteTask::run(const runtime::CpuContext& on) const {
  batch.require_whole(on.arrays);
  on.team.share(static_cast<std::size_t>(batch.count), [&](std::size_t i) {
    destination->write(number + i, {on.arrays[sums], fields, bins}, i);
  });
}

}  // namespace asterism::integrate
