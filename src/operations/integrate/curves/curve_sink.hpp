#pragma once

#include <list>
#include <map>

#include "operations/integrate/curves/nexus.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// Where the sums of finished frames go: to files or, if none is named, to memory.
class CurveSink {
 public:
  CurveSink(runtime::Run& run, const Demand& demand, OutputPlan plan, Omissions& omissions);

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] Omissions& omissions() const { return omissions_; }

  /// From any thread. `number` counts from the first frame that was asked for.
  void write(std::size_t number, std::size_t frames, const SumsView<const double>& sums);

  /// Writers of one file wait for each other, so each write should be large.
  [[nodiscard]] std::size_t frames_per_write() const;

  /// Refuses a result in which no pixel counted, and logs what was left out.
  void check() const;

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

  void add_to_totals(std::size_t number, std::size_t frames, const Curves& curves);
  /// `number` counts curves.
  void write_curves(std::size_t number, Curves& curves);
  void write_text(std::size_t number, const Curves& curve);

  runtime::Run& run_;
  const Demand& demand_;
  OutputPlan plan_;
  std::vector<std::list<OutputFile>> files_;
  std::optional<NexusCurves> nexus_;
  std::vector<float> intensities_;
  std::vector<float> errors_;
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
    return static_cast<double>(sink->demand().sums_of(count) * sizeof(double));
  }
  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::integrate
