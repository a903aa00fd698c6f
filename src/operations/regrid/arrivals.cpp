#include "base/checks.hpp"
#include "io/stacks/array_frames.hpp"
#include "operations/regrid/problem.hpp"
#include "operations/regrid/stream.hpp"
#include "pipeline/streamed_run.hpp"

namespace asterism {
namespace regrid {
namespace {

RegridOptions& placeholder_frames(RegridOptions& options, const ImageShape& shape) {
  refuse_if(!options.angles.empty(), "a stream takes its angles from add(), not from the options");
  refuse_if(!options.angle_step, "a stream cannot see the step before its angles; give angle_step");
  refuse_if(options.dry_run || options.most_frames, "a stream has no dry run and no most frames");
  frames::placeholder_frames(options.frames, shape);
  return options;
}

/// The volume of a RegridStream.
class Arrivals {
 public:
  Arrivals(runtime::Run& run, RegridOptions& options, const ImageShape& shape)
      : run_(run),
        problem_(run, placeholder_frames(options, shape), VolumeResidency::everything),
        scatterer_(
            std::make_unique<Scatterer>(run, problem_.demand, problem_.geometry, problem_.plan)) {
    scatterer_->begin(pass());
  }

  void check(const Array& batch, const std::vector<double>& angles) const {
    const int count = frames().count_in(batch);
    if (std::ssize(angles) != count)
      fail_input("the batch has {} angles; expected one for each of {} frames", angles.size(),
                 count);
    for (const double angle : angles) check_range("an angle of the batch", angle, -1e9, 1e9);
    check_counts(problem_.demand, angles_.size() + angles.size());
  }

  void add(const Array& batch, const std::vector<double>& angles) {
    frames().show(0, batch);
    const runtime::Data turns(problem_.geometry.turns_at(angles));
    const auto count = static_cast<int>(angles.size());
    const int depth = problem_.plan.loading.depth;
    for (int first = 0; first < count; first += depth)
      scatterer_->scatter(pass(), first, std::min(depth, count - first), turns, false);
    scatterer_->wait();
    angles_.insert(angles_.end(), angles.begin(), angles.end());
  }

  RegridResult finish() {
    Demand& demand = problem_.demand;
    demand.angles.clear();
    for (const std::string& own : run_.ranks().gather(pack(angles_)))
      std::ranges::copy(unpack_all<double>(own), std::back_inserter(demand.angles));
    demand.source.count = static_cast<int>(demand.angles.size());
    refuse_if(run_.ranks().is_root() && demand.angles.empty(), "no frame was added to the stream");
    check_counts(demand, demand.angles.size());
    return problem_.finish([&](VolumeSink* sink) {
      // Its tasks must end before the destination does, whatever happens.
      const std::unique_ptr<Scatterer> scatterer = std::move(scatterer_);
      scatterer->end(pass(), run_.ranks().count(), sink);
      scatterer->wait();
      scatterer->report(run_.options());
    });
  }

 private:
  [[nodiscard]] const LayerPass& pass() const { return problem_.plan.passes.front(); }
  [[nodiscard]] const io::ArrayFrames& frames() const {
    return io::ArrayFrames::of(*problem_.demand.source.frames);
  }

  runtime::Run& run_;
  Problem problem_;
  std::unique_ptr<Scatterer> scatterer_;
  std::vector<double> angles_;
};

}  // namespace
}  // namespace regrid

struct RegridStream::State : pipeline::StreamedRun<RegridOptions, regrid::Arrivals> {
  using StreamedRun::StreamedRun;
};

RegridStream::RegridStream(Runtime& runtime, RegridOptions options, const ImageShape& shape,
                           RunOptions run)
    : state_(std::make_unique<State>(runtime, std::move(options), std::move(run), shape)) {}

RegridStream::~RegridStream() = default;
RegridStream::RegridStream(RegridStream&&) noexcept = default;
RegridStream& RegridStream::operator=(RegridStream&&) noexcept = default;

void RegridStream::add(const Array& frames, const std::vector<double>& angles) {
  const regrid::Arrivals& arrivals = state_->work();
  if (frames.size == 0 && angles.empty()) return;
  arrivals.check(frames, angles);
  state_->advance([&](regrid::Arrivals& work) { work.add(frames, angles); });
}

RegridResult RegridStream::finish() { return state_->finish(); }

}  // namespace asterism
