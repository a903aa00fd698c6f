#include "operations/sart/sweeps/saved_slices.hpp"

namespace asterism::sart {
namespace {

struct GroupHead {
  int first_slice;
  int commits;
};

struct SliceHead {
  std::uint64_t progress;
  std::uint64_t sweeps;
};

}  // namespace

bool GroupState::is_finished() const {
  return std::ranges::all_of(slices,
                             [](const SliceState& one) { return one.progress == finished; });
}

std::string GroupState::pack() const {
  std::string bytes = asterism::pack(GroupHead{first_slice, commits ? 1 : 0});
  for (const auto& [progress, fits] : slices)
    bytes += asterism::pack(SliceHead{progress, fits.size()}) + asterism::pack(fits);
  return bytes;
}

GroupState GroupState::unpack(std::string_view bytes) {
  const auto take = [&](std::size_t size) {
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  };
  const auto head = asterism::unpack<GroupHead>(take(sizeof(GroupHead)));
  GroupState state{head.first_slice, head.commits != 0, {}};
  while (!bytes.empty()) {
    const auto [progress, sweeps] = asterism::unpack<SliceHead>(take(sizeof(SliceHead)));
    state.slices.push_back(
        {progress, unpack_all<ResidualSums>(take(sweeps * sizeof(ResidualSums)))});
  }
  return state;
}

runtime::CheckpointFile::Shape checkpoint_shape(const Problem& problem) {
  const auto sweeps = static_cast<std::uint64_t>(
      divide_up<std::int64_t>(problem.schedule.iterations, problem.scan.views()));
  return {problem.rows.size(),
          problem.masks_and_start.mask.size() * sizeof(float) + sweeps * sizeof(ResidualSums)};
}

std::vector<Span> split_by_progress(const std::vector<Span>& groups, int first_row,
                                    const runtime::CheckpointFile& file) {
  std::vector<Span> parts;
  for (const Span& group : groups) {
    std::uint64_t common = 0;
    for (int row = group.first; row < group.end(); ++row) {
      const std::uint64_t own = file.progress(static_cast<std::size_t>(row - first_row));
      // A finished slice rides along with any that were saved, but a fresh start clears the images.
      const bool rides = std::max(own, common) == finished && std::min(own, common) > 0;
      if (row > group.first && (own == common || rides)) {
        ++parts.back().count;
        common = std::min(own, common);
      } else {
        parts.push_back({row, 1});
        common = own;
      }
    }
  }
  return parts;
}

void LoadTask::run(const runtime::CpuContext& on) const {
  on.team.share(state->slices.size(), [&](std::size_t i) {
    const std::span image(on.arrays[images] + i * slice_size, slice_size);
    state->slices[i].fits = unpack_all<ResidualSums>(file->load(
        static_cast<std::size_t>(state->first_slice) + i, {std::as_writable_bytes(image)}));
  });
}

void SaveTask::run(const runtime::CpuContext& on) const {
  if (on.team.rank() > 0) return;
  for (std::size_t i = 0; const auto& [progress, fits] : state.slices) {
    const std::span image(on.arrays[images] + i * slice_size, slice_size);
    file->store(static_cast<std::size_t>(state.first_slice) + i++, progress,
                {std::as_bytes(image), std::as_bytes(std::span(fits))});
  }
  if (state.commits) file->commit();
}

}  // namespace asterism::sart
