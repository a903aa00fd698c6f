#include "operations/solve/saved_state.hpp"

namespace asterism::solve {
namespace {

using solvers::ArrayPiece;
using solvers::SlabArray;

/// The i-th of the piece's images, along its slowest axis.
template <class T>
std::span<T> image_of(std::span<T> values, const ArrayPiece& piece, int i) {
  const std::size_t size = piece.size() / static_cast<std::size_t>(piece.sides[0]);
  return values.subspan(static_cast<std::size_t>(i) * size, size);
}

/// Calls `copy(column of the slab, the same voxels in the record)` for each x.
template <class T, class Copy>
void for_columns(std::span<T> row, const Span& slab, std::span<float> record, Copy copy) {
  const std::size_t columns = row.size() / slab.size();
  for (std::size_t x = 0; x < columns; ++x) {
    copy(row.subspan(x * slab.size(), slab.size()),
         record.subspan(x * (record.size() / columns) + static_cast<std::size_t>(slab.first),
                        slab.size()));
  }
}

std::vector<float> record_of_voxels(const Problem& problem) {
  const auto [nx, ny, nz] = problem.tables.volume.size;
  return std::vector<float>(static_cast<std::size_t>(std::ptrdiff_t{nx} * nz));
}

/// The least and the most of all records.
std::pair<std::uint64_t, std::uint64_t> progress_of(const runtime::CheckpointFile& file,
                                                    const Problem& problem) {
  std::pair<std::uint64_t, std::uint64_t> ends{UINT64_MAX, 0};
  for (std::size_t record = 0; record < SavedState::shape_for(problem).records; ++record)
    ends = {std::min(ends.first, file.progress(record)),
            std::max(ends.second, file.progress(record))};
  return ends;
}

}  // namespace

runtime::CheckpointFile::Shape SavedState::shape_for(const Problem& problem) {
  const auto [nx, ny, nz] = problem.tables.volume.size;
  const double floats =
      std::max({1.0 * nx * nz, problem.tables.view_size(), 2.0 * problem.iterations});
  return {static_cast<std::size_t>(1 + (1 + problem.arrays.state_volumes) * ny +
                                   problem.arrays.state_data * problem.tables.views()),
          static_cast<std::uint64_t>(floats) * sizeof(float)};
}

std::uint64_t SavedState::iterations_in(const runtime::Run& run, const Problem& problem) {
  if (run.checkpoint() == nullptr) return 0;
  const auto [least, most] = progress_of(run.checkpoint()->file, problem);
  return least > 0 ? most : 0;
}

SavedState::SavedState(runtime::Run& run, const Problem& problem,
                       const projector::ProjectorCuts& cuts, std::vector<SlabArray> arrays)
    : ranks_(run.ranks()),
      file_(run.checkpoint()->file),
      problem_(problem),
      cuts_(cuts),
      volumes_(arrays.begin(), arrays.end() - problem.arrays.state_data),
      data_(arrays.end() - problem.arrays.state_data, arrays.end()) {}

bool SavedState::load(std::vector<double>& residuals) const {
  const auto [least, most] = progress_of(file_, problem_);
  residuals = unpack_all<double>(file_.load(0, {}));
  residuals.resize(most, residuals.back());
  std::size_t record = 1;
  std::vector<float> voxels = record_of_voxels(problem_);
  for (const SlabArray& volume : volumes_) {
    for (int y = 0; y < problem_.tables.volume.size[1]; ++y) {
      file_.load(record++, {std::as_writable_bytes(std::span(voxels))});
      for (const ArrayPiece& slab : volume.pieces) {
        for_columns(image_of(slab.values->to_fill(), slab, y), cuts_.slabs[slab.number], voxels,
                    [](auto own, auto stored) { std::ranges::copy(stored, own.begin()); });
      }
    }
  }
  for (const SlabArray& data : data_) {
    for (const ArrayPiece& block : data.pieces) {
      for (int i = 0; i < block.sides[0]; ++i) {
        file_.load(record + static_cast<std::size_t>(cuts_.blocks[block.number].at(i)),
                   {std::as_writable_bytes(image_of(block.values->to_fill(), block, i))});
      }
    }
    record += static_cast<std::size_t>(problem_.tables.views());
  }
  return least == most;
}

void SavedState::store(const std::vector<double>& residuals) const {
  const std::uint64_t progress = residuals.size();
  std::size_t record =
      1 + volumes_.size() * static_cast<std::size_t>(problem_.tables.volume.size[1]);
  for (const SlabArray& data : data_) {
    std::vector<std::pair<int, std::span<const float>>> own;
    for (const ArrayPiece& block : data.pieces) {
      for (int i = 0; i < block.sides[0]; ++i)
        own.emplace_back(cuts_.blocks[block.number].at(i),
                         image_of(block.values->fetch(), block, i));
    }
    // A view of each rank at a time, and the broadcast keeps any from running ahead.
    own.resize(static_cast<std::size_t>(divide_up(problem_.tables.views(), ranks_.count())));
    for (const auto& [view, pixels] : own) {
      for (const std::string_view part :
           ranks_.gather(pack(view) + pack(std::vector(pixels.begin(), pixels.end())))) {
        if (part.size() == sizeof(int)) continue;
        file_.store(record + static_cast<std::size_t>(unpack<int>(part.substr(0, sizeof(int)))),
                    progress, {std::as_bytes(std::span(part.substr(sizeof(int))))});
      }
      ranks_.broadcast({});
    }
    record += static_cast<std::size_t>(problem_.tables.views());
  }
  // Every rank has the same volumes.
  ranks_.from_root([&] {
    file_.store(record = 0, progress, {std::as_bytes(std::span(residuals))});
    std::vector<float> voxels = record_of_voxels(problem_);
    for (const SlabArray& volume : volumes_) {
      for (int y = 0; y < problem_.tables.volume.size[1]; ++y) {
        for (const ArrayPiece& slab : volume.pieces) {
          for_columns(image_of(slab.values->fetch(), slab, y), cuts_.slabs[slab.number], voxels,
                      [](auto own, auto stored) { std::ranges::copy(own, stored.begin()); });
        }
        file_.store(++record, progress, {std::as_bytes(std::span(voxels))});
      }
    }
    file_.commit();
    return 0;
  });
}

}  // namespace asterism::solve
