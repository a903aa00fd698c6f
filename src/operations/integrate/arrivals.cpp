#include "base/checks.hpp"
#include "base/log.hpp"
#include "io/stacks/array_frames.hpp"
#include "operations/integrate/problem.hpp"
#include "operations/integrate/stream.hpp"
#include "pipeline/streamed_run.hpp"

namespace asterism {
namespace integrate {
namespace {

IntegrateOptions& placeholder_frames(IntegrateOptions& options, const ImageShape& shape) {
  refuse_if(!options.monitor.empty() || !options.output.empty(),
            "a stream's add() takes the monitor and returns the curves; the options name neither");
  frames::placeholder_frames(options.frames, shape);
  return options;
}

/// The table and the buffers of an IntegrateStream.
class Arrivals {
 public:
  Arrivals(runtime::Run& run, IntegrateOptions& options, const ImageShape& shape)
      : run_(run),
        problem_(run, placeholder_frames(options, shape)),
        binner_(run, problem_.demand) {}

  /// Returns what each frame is divided by.
  [[nodiscard]] std::vector<double> check(const Array& batch, std::vector<double> monitor) const {
    const auto count = static_cast<std::size_t>(frames().count_in(batch));
    if (monitor.empty()) monitor.assign(count, 1);
    if (monitor.size() != count)
      fail_input("the monitor has {} values; expected one for each of {} frames", monitor.size(),
                 count);
    for (const double value : monitor) {
      if (!std::isfinite(value)) fail_input("the monitor is {}; expected a finite number", value);
    }
    if (std::ranges::any_of(monitor, [](double value) { return value <= 0; }))
      log(run_.options(), LogLevel::warning,
          "a frame whose monitor is not above zero gets an empty curve");
    return factors_from(std::move(monitor), problem_.demand.options);
  }

  IntegrateResult add(const Array& batch, std::vector<double> factors) {
    const auto count = static_cast<int>(factors.size());
    frames().show(0, batch);
    problem_.demand.factors = std::move(factors);
    problem_.demand.groups = {{0, count}};
    CurveSink& sink =
        (first_ ? latest_ : first_).emplace(run_, problem_.demand, problem_.outputs, omissions_);
    for (int first = 0; first < count; first += binner_.depth()) {
      const int frames = std::min(binner_.depth(), count - first);
      binner_.job().submit(WriteCurvesTask{&sink, first, frames, binner_.bin(first, frames)});
    }
    binner_.drain();
    IntegrateResult result = problem_.result(count);
    sink.hand_over(result);
    return result;
  }

  [[nodiscard]] IntegrateResult no_curves() const { return problem_.result(0); }

  std::monostate finish() {
    if (first_ && run_.ranks().is_root()) {
      omissions_.report(problem_.demand, run_.options());
      first_->finish();
    }
    run_.finish(BinTask::codelet);
    return {};
  }

 private:
  [[nodiscard]] const io::ArrayFrames& frames() const {
    return io::ArrayFrames::of(*problem_.source.frames);
  }

  runtime::Run& run_;
  Problem problem_;
  Omissions omissions_;
  /// The first batch's is kept for the preview.
  std::optional<CurveSink> first_;
  std::optional<CurveSink> latest_;
  Binner binner_;
};

}  // namespace
}  // namespace integrate

struct IntegrateStream::State : pipeline::StreamedRun<IntegrateOptions, integrate::Arrivals> {
  using StreamedRun::StreamedRun;
};

IntegrateStream::IntegrateStream(Runtime& runtime, IntegrateOptions options,
                                 const ImageShape& shape, RunOptions run)
    : state_(std::make_unique<State>(runtime, std::move(options), std::move(run), shape)) {}

IntegrateStream::~IntegrateStream() = default;
IntegrateStream::IntegrateStream(IntegrateStream&&) noexcept = default;
IntegrateStream& IntegrateStream::operator=(IntegrateStream&&) noexcept = default;

IntegrateResult IntegrateStream::add(const Array& frames, const std::vector<double>& monitor) {
  const integrate::Arrivals& arrivals = state_->work();
  if (frames.size == 0 && monitor.empty()) return arrivals.no_curves();
  const std::vector<double> factors = arrivals.check(frames, monitor);
  IntegrateResult result;
  state_->advance([&](integrate::Arrivals& work) { result = work.add(frames, factors); });
  return result;
}

void IntegrateStream::finish() { state_->finish(); }

}  // namespace asterism
