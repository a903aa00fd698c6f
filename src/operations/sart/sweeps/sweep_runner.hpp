#pragma once

#include "codelets/sart/tasks.hpp"
#include "operations/sart/plan.hpp"
#include "operations/sart/sweeps/saved_slices.hpp"
#include "scan/tasks/preprocessor.hpp"

namespace asterism::sart {

/// The arrays of a group that is under way.
struct GroupBuffers {
  runtime::Data<float> lines;
  runtime::Data<std::uint8_t> ray_mask;
  runtime::Data<float> images;
  runtime::Data<ResidualSums> fits;
};

/// A group that is under way. It has one step submitted at a time, because the residuals after a
/// sweep decide which slices get the next.
struct ActiveGroup {
  const GroupBuffers* buffers;
  std::shared_ptr<GroupState> state;
  GroupRefs group;
  std::int64_t iterations = 0;
  /// Of the step that was submitted last, whose length is 0 if it loads from the checkpoint.
  std::size_t tasks = 0;
  int step_length = 0;
  bool ends_sweep = false;
  /// Of those that the checkpoint has asked for.
  int saves = 0;
};

/// The chain of tasks that reads a group and takes it through its sweeps.
class SweepRunner {
 public:
  SweepRunner(runtime::Job& job, const Problem& problem, const Plan& plan,
              scan::Preprocessor& preprocessor);

  [[nodiscard]] GroupBuffers make_buffers(bool stay_on_gpu) const;

  /// Submits the reading of a group, and its first step. Unless it is finished, its block must be
  /// the next in the preprocessor's queue. `file` has it if it has any progress.
  ActiveGroup begin(GroupState state, const GroupBuffers& buffers,
                    const runtime::CheckpointFile* file);

  void step(ActiveGroup& active);

 private:
  void read_measurements(ActiveGroup& active);
  [[nodiscard]] UpdateArguments next_update(const ActiveGroup& active) const;

  runtime::Job& job_;
  const Problem& problem_;
  const Plan& plan_;
  scan::Preprocessor& preprocessor_;
  std::size_t slice_size_ = problem_.masks_and_start.mask.size();
  std::size_t sinogram_size_ = problem_.geometry.views.size() * problem_.geometry.gains.size();
  /// Whether the line integrals have to be searched for values that are not finite.
  bool checks_values_;
  runtime::Data<ViewRays> views_{problem_.geometry.views};
  runtime::Data<std::uint8_t> mask_{problem_.masks_and_start.mask};
  runtime::Data<int> order_{problem_.schedule.order};
  runtime::Data<float> gains_{problem_.geometry.gains};
  runtime::Data<float> lengths_{sinogram_size_};
  SliceGeometryRefs slice_geometry_{views_, mask_, {problem_.geometry.grid, problem_.scan.views()}};
};

}  // namespace asterism::sart
