#include "operations/integrate/curves/curve_sink.hpp"

#include "base/fail.hpp"
#include "io/beamline/curve_text.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/plots/png.hpp"
#include "operations/integrate/curves/labels.hpp"

namespace asterism::integrate {

CurveSink::CurveSink(runtime::Run& run, const Problem& problem, std::vector<double> factors,
                     std::vector<Span> groups, Omissions& omissions)
    : run_(run),
      problem_(problem),
      factors_(std::move(factors)),
      groups_(std::move(groups)),
      files_(plan_.files.size()),
      intensities_(run, request_for("`into`", problem.options.into)),
      errors_(run, request_for("`errors_into`", problem.options.errors_into)),
      omissions_(omissions) {
  if (intensities_.is_file() && io::is_hdf5_name(plan_.files[0].path))
    nexus_.emplace(files_[0].emplace_back(plan_.files[0].path), problem);
}

pipeline::SinkRequest CurveSink::request_for(std::string_view option,
                                             const Destination& into) const {
  const Layout& layout = problem_.layout;
  Sides sides = {problem_.options.sum ? std::ssize(groups_) : std::ssize(factors_),
                 layout.radial.bins};
  if (layout.chi) sides.insert(sides.begin() + 1, layout.chi->bins);
  return {option,
          into,
          sides,
          !plan_.files.empty(),
          "returning all the curves",
          2,
          problem_.options.frames.inputs,
          problem_.stream.has_value()};
}

struct CurveSink::WriteTask {
  static constexpr runtime::Codelet codelet{
      .name = "integrate_write", .version = 1, .unit = "byte", .has_cuda = false};

  CurveSink* sink;
  Span numbers;
  runtime::Ref<double> sums;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(sums)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(sink->problem_.sums_of(numbers.count) * sizeof(double));
  }

  void run(const runtime::CpuContext& on) const { sink->write(on.team, numbers, on.arrays[sums]); }
};

void CurveSink::submit(runtime::Job& job, runtime::Ref<double> sums, const Span& frames) {
  job.submit(WriteTask{this, frames, sums});
}

void CurveSink::write(const runtime::Team& team, const Span& frames, const double* all_sums) {
  const std::size_t fields = problem_.fields();
  const std::size_t bins = problem_.layout.bins();
  // Writers of one file wait for each other, so each write should be large.
  const std::size_t step = nexus_ ? divide_up(std::size_t{1} << 13U, bins) : 1;
  team.share(divide_up(frames.size(), step), [&](std::size_t i) {
    if (i == 0) omissions_.add_tallies({all_sums + frames.size() * fields * bins, tally_count});
    const std::size_t number = static_cast<std::size_t>(frames.first) + i * step;
    const std::size_t count = std::min(step, frames.size() - i * step);
    const SumsView<const double> sums{all_sums + i * step * fields * bins, fields, bins};
    const auto factors = std::span(factors_).subspan(number, count);
    omissions_.add_frames(factors, sums);
    // Fresh memory for each batch would cost as much as writing it.
    thread_local Curves curves;
    curves.take_sums(problem_, factors, sums);
    if (problem_.options.sum) return add_to_totals(number, count, curves);
    write_curves(number, curves);
  });
}

void CurveSink::add_to_totals(std::size_t number, std::size_t frames, const Curves& curves) {
  const std::lock_guard lock(mutex_);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const auto group =
        std::ranges::upper_bound(groups_, static_cast<int>(number + frame), {}, &Span::end);
    const auto curve = static_cast<std::size_t>(group - groups_.begin());
    Total& total = totals_[curve];
    total.curves.add(curves, frame, problem_.layout.bins());
    if (++total.frames < group->count) continue;
    write_curves(curve, total.curves);
    totals_.erase(curve);
  }
}

void CurveSink::write_curves(std::size_t number, Curves& curves) {
  const std::size_t bins = problem_.layout.bins();
  curves.divide(problem_);
  omissions_.add_curves(curves);
  if (number == 0) preview_.assign(curves.intensities.data(), curves.intensities.data() + bins);
  if (nexus_) return nexus_->write(number * bins, curves);
  if (!files_.empty()) return write_text(number, curves);
  intensities_.write(number * bins,
                     std::vector<float>(curves.intensities.begin(), curves.intensities.end()));
  errors_.write(number * bins, std::vector<float>(curves.errors.begin(), curves.errors.end()));
}

void CurveSink::write_text(std::size_t number, const Curves& curve) {
  const std::string extension = io::extension_of(plan_.files[number].path);
  const std::vector<double> radial = centres_of(problem_.layout.radial);
  const io::CurveText text{fmt::format("Asterism {} integrate of {}: {}{}", version(),
                                       describe_source(problem_, number), describe_method(problem_),
                                       plan_.series_key.empty() ? "" : "; " + plan_.series_key),
                           fmt::format("format: 1\n{}settings: {}", io::format_poni(problem_.poni),
                                       format_settings(problem_)),
                           problem_.unit.name,
                           radial,
                           curve.intensities,
                           extension == "dat" || extension == "xye" ? std::span(curve.errors)
                                                                    : std::span<const double>()};
  OutputFile& file = files_[number].emplace_back(plan_.files[number].path);
  file.write(extension == "chi" ? format_chi(text) : format_columns(text));
  file.close();
}

void CurveSink::finish() {
  if (!run_.options().preview.empty()) {
    std::ranges::replace_if(
        preview_, [](float value) { return !std::isfinite(value); }, 0.0F);
    const Layout& layout = problem_.layout;
    run_.create(run_.options().preview)
        .write(layout.chi ? io::draw_image(preview_, static_cast<std::size_t>(layout.radial.bins))
                          : io::draw_curve(preview_));
  }
  std::list<OutputFile> all;
  for (std::list<OutputFile>& one : files_) all.splice(all.end(), one);
  run_.adopt(std::move(all));
}

void CurveSink::hand_over(IntegrateResult& result) {
  result.intensities = intensities_.take();
  result.errors = errors_.take();
}

}  // namespace asterism::integrate
