#include "operations/integrate/curves/curve_sink.hpp"

#include "base/fail.hpp"
#include "io/beamline/curve_text.hpp"
#include "io/core/text.hpp"
#include "io/plots/png.hpp"
#include "operations/integrate/curves/labels.hpp"

namespace asterism::integrate {

CurveSink::CurveSink(runtime::Run& run, const Problem& problem, CurveRequest request,
                     Omissions& omissions, const CurveSink* earlier)
    : run_(run),
      problem_(problem),
      request_(std::move(request)),
      files_(plan_.files.size()),
      intensities_(run, request_for("`into`", problem.options.into)),
      errors_(run, request_for("`errors_into`", problem.options.errors_into)),
      omissions_(omissions) {
  if (intensities_.is_file())
    nexus_ = earlier != nullptr ? earlier->nexus_ : make_nexus_curves(run, problem);
}

pipeline::SinkRequest CurveSink::request_for(std::string_view option,
                                             const Destination& into) const {
  const Axes& axes = problem_.axes;
  Sides sides = {request_.groups.curves(), axes.radial.bins};
  if (axes.chi) sides.insert(sides.begin() + 1, axes.chi->bins);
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
  const std::size_t bins = problem_.axes.bins();
  // Writers of one file wait for each other, so each write should be large.
  const std::size_t step = nexus_ ? divide_up(std::size_t{1} << 13U, bins) : 1;
  team.share(divide_up(frames.size(), step), [&](std::size_t i) {
    if (i == 0) omissions_.add_tallies({all_sums + frames.size() * fields * bins, tally_count});
    const std::size_t number = static_cast<std::size_t>(frames.first) + i * step;
    const std::size_t count = std::min(step, frames.size() - i * step);
    const SumsView<const double> sums{all_sums + i * step * fields * bins, fields, bins};
    const auto factors = std::span(request_.factors).subspan(number, count);
    omissions_.add_frames(factors, sums);
    // Fresh memory for each batch would cost as much as writing it.
    thread_local Curves curves;
    curves.take_sums(problem_, factors, sums);
    if (request_.groups.adds_frames()) return add_to_totals(number, count, curves);
    write_curves(number, curves);
  });
}

void CurveSink::add_to_totals(std::size_t number, std::size_t frames, const Curves& curves) {
  const std::lock_guard lock(mutex_);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const int curve = request_.groups.curve_of(static_cast<int>(number + frame));
    Total& total = totals_[curve];
    total.curves.add(curves, frame, problem_.axes.bins());
    if (++total.frames < request_.groups.frames_of(curve).count) continue;
    write_curves(static_cast<std::size_t>(curve), total.curves);
    totals_.erase(curve);
  }
}

void CurveSink::write_curves(std::size_t number, Curves& curves) {
  const std::size_t bins = problem_.axes.bins();
  curves.divide(problem_, request_.has_given_variances);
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
  const Axes& axes = problem_.axes;
  const std::vector<double> places = centres_of(axes.chi.value_or(axes.radial));
  const auto own = static_cast<int>(number);
  const io::CurveText text{
      fmt::format("Asterism {} integrate of {}: {}{}", version(), describe_source(problem_, own),
                  describe_method(problem_),
                  plan_.series_key.empty() ? "" : "; " + plan_.series_key),
      fmt::format("format: 1\n{}settings: {}", describe_geometries(problem_, own),
                  format_settings(problem_)),
      axes.chi ? "chi_deg" : problem_.unit.name,
      places,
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
    const Axes& axes = problem_.axes;
    run_.create(run_.options().preview)
        .write(axes.chi && !axes.is_along_chi()
                   ? io::draw_image(preview_, static_cast<std::size_t>(axes.radial.bins))
                   : io::draw_curve(preview_));
  }
  if (nexus_) nexus_->finish();
  run_.adopt(take_files());
}

void CurveSink::publish() {
  if (nexus_) return nexus_->publish();
  std::list<OutputFile> files = take_files();
  run_.publish(files);
}

std::list<OutputFile> CurveSink::take_files() {
  std::list<OutputFile> all;
  for (std::list<OutputFile>& one : files_) all.splice(all.end(), one);
  return all;
}

void CurveSink::hand_over(IntegrateResult& result) {
  result.intensities = intensities_.take();
  result.errors = errors_.take();
}

}  // namespace asterism::integrate
