#pragma once

#include "codelets/sart/tasks.hpp"
#include "operations/sart/plan.hpp"
#include "operations/sart/sweeps/saved_slices.hpp"
#include "scan/tasks/preprocessor.hpp"

namespace asterism::sart {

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
  /// Of those that the checkpoint has asked for.
  int saves = 0;
};

/// Submits the tasks of groups.
class SweepRunner {
 public:
  SweepRunner(runtime::Job& job, const Demand& demand, const Plan& plan,
              scan::Preprocessor& preprocessor);

  [[nodiscard]] GroupBuffers make_buffers() const;

  /// Submits the reading of a group, and its first step. Unless it is finished, its block must be
  /// the next in the preprocessor's queue. `file` has it if it has any progress.
  ActiveGroup begin(GroupState state, const GroupBuffers& buffers,
                    const runtime::CheckpointFile* file);

  void step(ActiveGroup& active);

  [[nodiscard]] bool ends_sweep(const ActiveGroup& active) const;

 private:
  void read_measurements(ActiveGroup& active);
  [[nodiscard]] UpdateArguments next_update(const ActiveGroup& active) const;

  runtime::Job& job_;
  const Demand& demand_;
  const Plan& plan_;
  scan::Preprocessor& preprocessor_;
  std::size_t slice_size_ = demand_.masks_and_start.mask.size();
  std::size_t sinogram_size_ = demand_.geometry.views.size() * demand_.geometry.gains.size();
  runtime::Data<ViewRays> views_{demand_.geometry.views};
  runtime::Data<std::uint8_t> mask_{demand_.masks_and_start.mask};
  runtime::Data<int> order_{demand_.schedule.order};
  runtime::Data<float> gains_{demand_.geometry.gains};
  runtime::Data<float> lengths_{sinogram_size_};
  SliceGeometryRefs slice_geometry_{views_, mask_, {demand_.geometry.grid, demand_.scan.views()}};
};

}  // namespace asterism::sart
