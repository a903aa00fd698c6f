#pragma once

#include <list>

#include "integrate/nexus.hpp"
#include "runtime/run.hpp"

namespace asterism::integrate {

/// The files that `-o` names. Refuses a format that cannot hold the result.
std::vector<std::filesystem::path> name_outputs(const IntegrateOptions& options, int first,
                                                int frames);

/// Where the sums of finished frames go.
class Destination {
 public:
  Destination(const Demand& demand, std::vector<std::filesystem::path> paths,
              const RunOptions& options);

  /// From any thread. `number` counts from the first frame that was asked for.
  void write(std::size_t number, std::size_t frames, const SumsView<const double>& sums);

  /// Writers of one file wait for each other, so each write should be large.
  [[nodiscard]] std::size_t frames_per_write() const;

  /// Hands the whole files, and the preview, to the run. Refuses a result in which no pixel
  /// counted.
  void finish(runtime::Run& run);

 private:
  void write_text(std::size_t number, const Patterns& pattern);

  const Demand& demand_;
  const RunOptions& options_;
  std::vector<std::filesystem::path> paths_;
  std::vector<std::list<runtime::OutputFile>> files_;
  std::optional<NexusPatterns> nexus_;
  std::vector<float> preview_;
  std::atomic<int> empty_frames_ = 0;
};

struct WriteTask {
  static constexpr runtime::Codelet codelet{
      .name = "integrate_write", .version = 1, .unit = "byte", .has_cuda = false};

  Destination* destination;
  /// Of the batch's first frame, counted as Destination does.
  std::size_t number;
  std::size_t frames;
  runtime::Ref<double> sums;
  std::size_t fields;
  std::size_t bins;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(sums)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(frames * fields * bins * sizeof(double));
  }
  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::integrate
