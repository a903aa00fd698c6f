#pragma once

#include <list>
#include <map>

#include "operations/integrate/curves/nexus.hpp"
#include "pipeline/sink.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// What a CurveSink is to make of its frames: those of the problem, or of a stream's batch.
struct CurveRequest {
  std::vector<double> factors;
  CurveGroups groups;
  bool has_given_variances;
};

/// The place of finished frames' sums, which it turns into curves: files, or the memory of two
/// Sinks.
class CurveSink {
 public:
  /// It goes on with the NeXus file of `earlier`, unless that is null.
  CurveSink(runtime::Run& run, const Problem& problem, CurveRequest request, Omissions& omissions,
            const CurveSink* earlier);

  /// Submits the task that writes these frames, counted from the first that was asked for.
  void submit(runtime::Job& job, runtime::Ref<double> sums, const Span& frames);

  /// Of a followed scan: puts the curves where others can read them.
  void publish();

  /// Hands the whole files, and the preview, to the run.
  void finish();

  /// The curves that are in memory.
  void hand_over(IntegrateResult& result);

 private:
  struct WriteTask;

  /// A curve whose frames are still being added up.
  struct Total {
    Curves curves;
    int frames = 0;
  };

  [[nodiscard]] pipeline::SinkRequest request_for(std::string_view option,
                                                  const Destination& into) const;
  void write(const runtime::Team& team, const Span& frames, const double* all_sums);
  /// From any thread. `number` counts frames.
  void add_to_totals(std::size_t number, std::size_t frames, const Curves& curves);
  /// `number` counts curves.
  void write_curves(std::size_t number, Curves& curves);
  void write_text(std::size_t number, const Curves& curve);
  std::list<OutputFile> take_files();

  runtime::Run& run_;
  const Problem& problem_;
  const OutputPlan& plan_ = problem_.outputs;
  CurveRequest request_;
  std::vector<std::list<OutputFile>> files_;
  std::shared_ptr<NexusCurves> nexus_;
  pipeline::Sink<float> intensities_;
  pipeline::Sink<float> errors_;
  std::vector<float> preview_;
  Omissions& omissions_;
  std::mutex mutex_;
  std::map<int, Total> totals_;
};

}  // namespace asterism::integrate
