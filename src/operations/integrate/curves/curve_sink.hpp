#pragma once

#include <list>
#include <map>

#include "operations/integrate/curves/nexus.hpp"
#include "pipeline/sink.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// The place of finished frames' sums, which it turns into curves: files, or the memory of two
/// Sinks.
class CurveSink {
 public:
  /// `factors` and `groups` are the problem's, or those of a stream's batch.
  CurveSink(runtime::Run& run, const Problem& problem, std::vector<double> factors,
            std::vector<Span> groups, Omissions& omissions);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Omissions& omissions() const { return omissions_; }

  /// From any thread. `number` counts from the first frame that was asked for.
  void write(std::size_t number, std::size_t frames, const SumsView<const double>& sums);

  /// Writers of one file wait for each other, so each write should be large.
  [[nodiscard]] std::size_t frames_per_write() const;

  /// Hands the whole files, and the preview, to the run.
  void finish();

  /// The curves that are in memory.
  void hand_over(IntegrateResult& result);

 private:
  /// A curve whose frames are still being added up.
  struct Total {
    Curves curves;
    int frames = 0;
  };

  [[nodiscard]] pipeline::SinkRequest request_for(std::string_view option,
                                                  const Destination& into) const;
  void add_to_totals(std::size_t number, std::size_t frames, const Curves& curves);
  /// `number` counts curves.
  void write_curves(std::size_t number, Curves& curves);
  void write_text(std::size_t number, const Curves& curve);

  runtime::Run& run_;
  const Problem& problem_;
  const OutputPlan& plan_ = problem_.outputs;
  std::vector<double> factors_;
  std::vector<Span> groups_;
  std::vector<std::list<OutputFile>> files_;
  std::optional<NexusCurves> nexus_;
  pipeline::Sink<float> intensities_;
  pipeline::Sink<float> errors_;
  std::vector<float> preview_;
  Omissions& omissions_;
  std::mutex mutex_;
  std::map<std::size_t, Total> totals_;
};

struct WriteCurvesTask {
  static constexpr runtime::Codelet codelet{
      .name = "integrate_write", .version = 1, .unit = "byte", .has_cuda = false};

  CurveSink* sink;
  /// Of the batch's first frame, counted as CurveSink does.
  int first;
  int count;
  runtime::Ref<double> sums;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(sums)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(sink->problem().sums_of(count) * sizeof(double));
  }
  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::integrate
