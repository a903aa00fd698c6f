#include "projector/transfers.hpp"

#include "base/fail.hpp"
#include "codelets/algebra/tasks.hpp"
#include "pipeline/array_tasks.hpp"
#include "solvers/algebra.hpp"

namespace asterism::projector {
namespace {

using algebra::TransposeTask;
using runtime::Ref;
using solvers::ArrayPiece;

constexpr std::size_t stage_count = 3;

/// How many images of this size pass at a time.
int staged(double pixels, int all) {
  constexpr double most_pixels = 1 << 24;
  return static_cast<int>(std::clamp(most_pixels / pixels, 1.0, std::min(all, 32) * 1.0));
}

double stage_size(const RayTables& tables) {
  return std::max(tables.slice_size() * staged(tables.slice_size(), tables.volume.size[2]),
                  tables.view_size() * staged(tables.view_size(), tables.views()));
}

/// Calls `visit` for each run of at most `most` numbers that both spans have.
template <class Visit>
void for_common_runs(const Span& a, const Span& b, int most, Visit visit) {
  const int end = std::min(a.end(), b.end());
  for (int first = std::max(a.first, b.first); first < end; first += most)
    visit(Span{first, std::min(most, end - first)});
}

/// The task that reads images from their files.
struct ReadFloatsTask {
  static constexpr runtime::Codelet codelet{
      .name = "projector_read", .version = 1, .unit = "byte", .has_cuda = false};

  const io::FrameSet* images;
  Span numbers;
  Ref<float> values;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {writes(values)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(numbers.size() * images->frames->pixels() * sizeof(float));
  }
  void run(const runtime::CpuContext& on) const {
    const std::size_t pixels = images->frames->pixels();
    on.team.share(numbers.size(), [&](std::size_t i) {
      images->read_finite(numbers.first + static_cast<int>(i),
                          {on.arrays[values] + i * pixels, pixels});
    });
  }
};

}  // namespace

ImageTransfers::ImageTransfers(runtime::Job& job, const RayTables& tables, const RayOperator& a,
                               bool is_used_often)
    : job_(job),
      tables_(tables),
      a_(a),
      stages_(stage_count, static_cast<std::size_t>(stage_size(tables)),
              is_used_often ? runtime::Memory::pinned : runtime::Memory::pageable) {}

double ImageTransfers::bytes_for(const RayTables& tables) {
  return stage_count * sizeof(float) * stage_size(tables);
}

Ref<float> ImageTransfers::read(const io::FrameSet& images, const Span& numbers) {
  const Ref<float> stage = stages_[turn_++];
  if (const std::optional<io::StridedImages> array = images.frames->in_memory()) {
    pipeline::submit_beside(job_, *array,
                            pipeline::LoadArrayTask{array->part(numbers, {0, array->height}),
                                                    stage.handle, io::PixelType::float32});
  } else {
    job_.submit(ReadFloatsTask{&images, numbers, stage});
  }
  return stage;
}

ImageTransfers::Taker ImageTransfers::into(const io::StridedImages& array) {
  return [this, array](Ref<float> stage, const Span& images) {
    pipeline::submit_beside(
        job_, array,
        pipeline::StoreArrayTask{{stage.handle}, array.part(images, {0, array.height})});
  };
}

void ImageTransfers::load_volume(const io::FrameSet& slices, const VoxelRanges& box, double scale,
                                 const SlabArray& volume) {
  const std::ptrdiff_t nx = tables_.volume.size[0];
  const std::ptrdiff_t slice_size = std::ptrdiff_t{box.x.count} * box.y.count;
  const int most = staged(tables_.slice_size(), tables_.volume.size[2]);
  solvers::Algebra::fill(job_, volume, 0);
  for (const ArrayPiece& piece : volume.pieces) {
    const Span& slab = a_.cuts.slabs[piece.number];
    const auto copy = [&](Ref<float> stage, std::ptrdiff_t stride, const Span& run) {
      job_.submit(
          TransposeTask{{stage,
                         0,
                         piece,
                         (box.y.first * nx + box.x.first) * slab.count + run.first - slab.first,
                         true,
                         {run.count, box.x.count, box.y.count, stride, box.x.count, slab.count,
                          nx * slab.count, static_cast<float>(scale)}}});
    };
    for_common_runs(slab, box.z, most, [&](const Span& run) {
      copy(read(slices, {run.first - box.z.first, run.count}), slice_size, run);
    });
    for_common_runs(slab, {0, box.z.first}, slab.count, [&](const Span& run) {
      copy(read(slices, {0, 1}), 0, run);
    });
    for_common_runs(slab, {box.z.end(), slab.end()}, slab.count, [&](const Span& run) {
      copy(read(slices, {box.z.count - 1, 1}), 0, run);
    });
  }
}

void ImageTransfers::store_volume(const SlabArray& volume, const VoxelRanges& box, double scale,
                                  const Taker& take) {
  const std::ptrdiff_t nx = tables_.volume.size[0];
  const int most = staged(tables_.slice_size(), tables_.volume.size[2]);
  for (const ArrayPiece& piece : volume.pieces) {
    const Span& slab = a_.cuts.slabs[piece.number];
    for_common_runs(slab, box.z, most, [&](const Span& run) {
      const Ref<float> stage = stages_[turn_++];
      job_.submit(TransposeTask{
          {piece,
           (box.y.first * nx + box.x.first) * slab.count + run.first - slab.first,
           stage,
           0,
           false,
           {box.x.count, run.count, box.y.count, slab.count, nx * slab.count,
            std::ptrdiff_t{box.x.count} * box.y.count, box.x.count, static_cast<float>(scale)}}});
      take(stage, {run.first - box.z.first, run.count});
    });
  }
}

void ImageTransfers::load_views(const io::FrameSet& views, const SlabArray& data) {
  const int rows = tables_.projections.rows;
  const Span all{0, tables_.views()};
  for_common_runs(all, all, staged(tables_.view_size(), all.count), [&](const Span& run) {
    scatter_lines(read(views, run),
                  {nullptr, run.count, rows, tables_.projections.columns, 0, rows}, run, 0, data);
  });
}

void ImageTransfers::scatter_lines(Ref<float> values, const scan::LineIntegrals& lines,
                                   const Span& views, int first_row, const SlabArray& data) {
  const std::ptrdiff_t rows = tables_.projections.rows;
  const std::ptrdiff_t width = lines.width;
  for (const ArrayPiece& piece : data.pieces) {
    const ViewSeries& block = a_.cuts.blocks[piece.number];
    const auto before = [&](int view) {
      return std::min(divide_up(std::max(view - block.first, 0), block.stride), block.count);
    };
    const int first = before(views.first);
    const int count = before(views.end()) - first;
    if (count == 0) continue;
    const std::ptrdiff_t first_line = std::ptrdiff_t{block.at(first) - views.first} * lines.rows;
    job_.submit(TransposeTask{{values,
                               (first_line + lines.first_kept) * width,
                               piece,
                               first * width * rows + first_row,
                               first > 0 || first_row > 0,
                               {lines.kept, lines.width, count, width,
                                block.stride * width * lines.rows, rows, width * rows, 1}}});
  }
}

void ImageTransfers::store_views(const SlabArray& data, const Taker& take) {
  const int columns = tables_.projections.columns;
  const int rows = tables_.projections.rows;
  const std::ptrdiff_t size = std::ptrdiff_t{columns} * rows;
  for (const ArrayPiece& piece : data.pieces) {
    const ViewSeries& block = a_.cuts.blocks[piece.number];
    const Span views{block.first, block.count};
    for_common_runs(
        views, views, staged(tables_.view_size(), tables_.views()), [&](const Span& run) {
          const Ref<float> stage = stages_[turn_++];
          job_.submit(TransposeTask{{piece,
                                     (run.first - block.first) * size,
                                     stage,
                                     0,
                                     false,
                                     {columns, rows, run.count, rows, size, columns, size, 1}}});
          take(stage, run);
        });
  }
}

}  // namespace asterism::projector
