#pragma once

#include <limits>

#include "operations/sart/problem.hpp"
#include "operations/sart/sweeps/residuals.hpp"
#include "runtime/run/checkpoint_file.hpp"
#include "runtime/tasks/task.hpp"

// A checkpoint has a record for each slice: its image, and then its ResidualSums after each sweep.
// The record's progress is its iterations. Slices do not depend on each other, and nor do their
// records.

namespace asterism::sart {

/// The progress of a slice that needs no more iterations.
inline constexpr std::uint64_t finished = std::numeric_limits<std::uint64_t>::max();

/// The iterations of a slice so far, and its residual after each sweep.
struct SliceState {
  std::uint64_t progress = 0;
  std::vector<ResidualSums> fits;
};

/// The state of a group's slices, which goes with their images to a checkpoint or another rank.
struct GroupState {
  /// In the output.
  int first_slice = 0;
  /// The checkpoint is to be made durable after it.
  bool commits = false;
  std::vector<SliceState> slices;

  [[nodiscard]] Span span() const { return {first_slice, static_cast<int>(slices.size())}; }
  [[nodiscard]] bool is_finished() const;

  [[nodiscard]] std::string pack() const;
  static GroupState unpack(std::string_view bytes);
};

runtime::CheckpointFile::Shape checkpoint_shape(const Problem& problem);

/// Splits groups of detector rows until the slices that each has left to do have got equally far.
/// The run that saved them may have had other groups.
std::vector<Span> split_by_progress(const std::vector<Span>& groups, int first_row,
                                    const runtime::CheckpointFile& file);

/// The task that reads a group from the checkpoint.
struct LoadTask {
  static constexpr runtime::Codelet codelet{
      .name = "sart_load", .version = 1, .unit = "byte", .has_cuda = false};

  const runtime::CheckpointFile* file;
  /// Gets the fits.
  std::shared_ptr<GroupState> state;
  std::size_t slice_size;
  runtime::Ref<float> images;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {writes(images)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(state->slices.size() * slice_size * sizeof(float));
  }
  void run(const runtime::CpuContext& on) const;
};

/// The task that writes a group to the checkpoint.
struct SaveTask {
  static constexpr runtime::Codelet codelet{
      .name = "sart_save", .version = 1, .unit = "group", .has_cuda = false};

  runtime::CheckpointFile* file;
  GroupState state;
  std::size_t slice_size;
  runtime::Ref<float> images;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(images)}; }
  /// So little that no team is formed for it.
  [[nodiscard]] static double work() { return 1; }
  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::sart
