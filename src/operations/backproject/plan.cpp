#include "operations/backproject/plan.hpp"

#include "base/fail.hpp"
#include "base/numbers_text.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::backproject {
namespace {

using pipeline::mebibyte;
using pipeline::MemoryBudget;

// The depth of a GPU's tiles in laminography.
constexpr int tilted_group = 32;
constexpr double largest_array = MemoryBudget::most_elements * sizeof(float);
constexpr int longest_sweep_pass = 256;

ViewBlock make_view_block(Kernel kernel, const RowSetting& setting, const Span& slices,
                          const scan::Block& block, const IndexRange& columns) {
  if (kernel == Kernel::gridding)
    return {
        block, -setting.lead, {block.views.count, setting.extended_width, slices.count, true, 0}};
  const bool is_grouped = kernel == Kernel::tomography;
  double first = std::floor(columns.low) - (is_grouped ? 2 : 1);
  double last = std::ceil(columns.high) + (is_grouped ? spare_columns : 1);
  if (!is_grouped) {
    // One column of zeros on either side stands for all that lies beyond.
    const double end = setting.extended_width - setting.lead;
    first = std::clamp(first, -setting.lead - 1.0, end);
    last = std::clamp(last, first + 2, std::max(end, first + 2));
  }
  return {block,
          static_cast<int>(first),
          {block.views.count, static_cast<int>(last - first) + 1,
           is_grouped ? slices.count : block.rows.count, is_grouped, border_of(kernel)}};
}

class Planner {
 public:
  Planner(const BackprojectOptions& options, const scan::Scan& scan, const SliceStack& geometry,
          const runtime::Resources& resources)
      : options_(options),
        scan_(scan),
        geometry_(geometry),
        machine_(resources.machine),
        ranks_(resources.ranks),
        budget_(resources) {}

  [[nodiscard]] double fixed_bytes() const {
    const Span rows =
        geometry_.footprint({0, geometry_.slices.count}, all_views()).rows.within(scan_.height);
    return MemoryBudget::program + 16 * scan_.flat_series() * scan_.pixels_read(rows.count) +
           scratch_bytes(0);
  }

  [[nodiscard]] double least_bytes() const {
    const Span slice{geometry_.slices.count / 2, 1};
    const int views = scan_.ring_window ? scan_.views() : 1;
    const int rows = scan_.ring_window && !is_grouped()
                         ? 1
                         : geometry_.footprint(slice, all_views()).rows.within(scan_.height).count;
    return fixed_bytes() + 2 * (slice_bytes() + views * view_bytes(slice, rows));
  }

  [[nodiscard]] Plan make() const {
    Plan plan{{}, in_flight_, 0, room_ / 6, 0, shares_blocks_};
    const int depth = pass_depth();
    for (int first = 0; first < geometry_.slices.count; first = plan.passes.back().slices.end()) {
      plan.passes.push_back(make_pass(first, std::min(depth, geometry_.slices.count - first)));
      plan.slabs_held =
          std::max(plan.slabs_held, static_cast<int>(plan.passes.back().slabs.size()));
    }
    if (has_gpu_ && plan.slabs_held > 1 && !geometry_.is_sweep()) {
      plan.staged_slices =
          std::min({slice_group, slices_in(256 * mebibyte, 1), plan.passes[0].slabs[0].count});
    }
    const double slab = plan.passes[0].slabs[0].count * slice_bytes();
    plan.slabs_held += static_cast<int>(std::min(pass_bytes_ / slab, 1.0 * in_flight_));
    return plan;
  }

 private:
  [[nodiscard]] bool is_grouped() const { return backproject::is_grouped(kernel_); }
  [[nodiscard]] bool is_gridded() const { return kernel_ == Kernel::gridding; }
  [[nodiscard]] Span all_views() const { return {0, scan_.views()}; }
  [[nodiscard]] double slice_bytes() const {
    return static_cast<double>(geometry_.slice_size() * sizeof(float));
  }
  [[nodiscard]] RowSetting setting_of(int slice) const {
    return {options_, scan_, geometry_, slice};
  }
  [[nodiscard]] Footprint footprint(const Span& slices, const Span& views) const {
    return geometry_.footprint(slices, views, is_grouped() ? whole_tile : 1);
  }

  /// What one view of a block takes: raw, as line integrals, and filtered.
  [[nodiscard]] double view_bytes(const Span& slices, int rows) const {
    const ViewBlock block =
        make_view_block(kernel_, setting_of(slices.first), slices, {{0, 1}, {0, rows}},
                        footprint(slices, all_views()).columns);
    return scan_.pixels_read(rows) *
               (static_cast<double>(bytes_of(scan_.raw_type())) + 4.0 * scan_.line_arrays()) +
           static_cast<double>(block.layout.size() * sizeof(float)) + scratch_bytes(1) -
           scratch_bytes(0);
  }

  /// Of the Fourier method, which has some for each GPU.
  [[nodiscard]] double scratch_bytes(int views) const {
    return static_cast<double>(gridding_.scratch_size(views) * sizeof(GroupValues) *
                               std::max<std::size_t>(machine_.gpus.size(), 1)) *
           is_gridded();
  }

  /// The slices that fit, as a multiple of `group` if there are that many.
  [[nodiscard]] int slices_in(double bytes, int group) const {
    const auto slices = static_cast<int>(std::clamp(bytes / slice_bytes(), 1.0, 1e6));
    return slices >= group ? slices / group * group : slices;
  }

  // With tilted slices of its own, a rank would read and filter most of the scan. A pixel of that
  // costs about as much as summing a voxel over the ranks.
  [[nodiscard]] bool is_summing_cheaper() const {
    if (ranks_ == 1 || is_grouped()) return false;
    const int slices = geometry_.slices.count;
    const auto rows_of = [&](int count) -> double {
      const Span middle{(slices - count) / 2, count};
      return footprint(middle, all_views()).rows.within(scan_.height).count;
    };
    const double extra_rows = rows_of(divide_up(slices, ranks_)) - rows_of(slices) / ranks_;
    return extra_rows * scan_.width * scan_.views() >
           static_cast<double>(geometry_.slice_size()) * slices;
  }

  // Each pass filters its rows anew, so a rank gets a second, by which slower ones can do less,
  // only if both are deep.
  [[nodiscard]] int tilted_share() const {
    if (ranks_ == 1 || shares_blocks_) return geometry_.slices.count;
    const int share = divide_up(geometry_.slices.count, ranks_);
    return share < 8 * tilted_group ? share : divide_up(share, 2 * tilted_group) * tilted_group;
  }

  // Enough blocks for all ranks, or for reading to overlap computing in a rank's only pass.
  [[nodiscard]] int most_views(const Span& slices) const {
    const int views = scan_.views();
    // Each further block would cost the transform of the whole grid.
    if (is_gridded()) return views;
    if (shares_blocks_) return std::clamp(views / (4 * ranks_), 16, enough_views());
    const bool is_only_pass = slices.count * ranks_ >= geometry_.slices.count;
    return std::min(is_only_pass ? std::max(64, views / 4) : views, enough_views());
  }

  // So many hide the cost of fetching and storing a voxel. More would only take memory.
  // A cone's blocks have whole frames, and its updates are dearer.
  [[nodiscard]] int enough_views() const {
    return (has_gpu_ ? 2048 : 1024) / (geometry_.cone_of(0) != nullptr ? 8 : 1);
  }

  // Tilted slices all need much the same rows, so a pass takes as many as fit. Level ones need only
  // their own, so a pass is only as deep as keeps the tasks long and the margins cheap.
  [[nodiscard]] int pass_depth() const {
    if (geometry_.is_sweep())
      return std::min({slices_in(pass_bytes_, 1), longest_sweep_pass, tilted_share()});
    if (!is_grouped()) return std::min(slices_in(pass_bytes_, tilted_group), tilted_share());
    const double step = std::abs(geometry_.slices.step) / scan_.bin;
    const double updates = static_cast<double>(geometry_.slice_size()) * scan_.views();
    const double wanted = std::max(
        std::min((has_gpu_ ? 32e9 : 2e9) / updates, geometry_.slices.count / (4.0 * ranks_)),
        std::max(4 * scan_.margin(), std::min(16 * scan_.margin(), 32)) / step);
    int depth = std::max(1, static_cast<int>(std::min(wanted, 1e6) / slice_group)) * slice_group;
    // The rows between distant slices would be read for nothing.
    if (step > 4) depth = std::clamp(static_cast<int>((4 * scan_.margin() + 64) / step), 1, depth);
    depth = std::min(depth, slices_in(pass_bytes_, slice_group));
    if (slice_group * slice_bytes() > largest_array)
      depth = std::min(depth, slices_in(largest_array, 1));
    const int least_views = scan_.ring_window ? scan_.views() : std::min(scan_.views(), 32);
    while (depth > 1 &&
           least_views * view_bytes({0, depth}, static_cast<int>((depth - 1) * step) + 2) >
               block_bytes_) {
      depth = depth > slice_group ? divide_up(depth / 2, slice_group) * slice_group : depth / 2;
    }
    return depth;
  }

  [[nodiscard]] int slab_depth(int slices) const {
    if (geometry_.is_sweep()) return 1;
    // A slab of a grouped layout has to start with a group.
    if (is_grouped()) return std::max(slices_in(slab_bytes_, slice_group), slice_group);
    const int teams =
        machine_.team_sizes.empty() ? 1 : machine_.cpu_workers / machine_.team_sizes.back();
    const int least_slabs = std::max({2, 2 * static_cast<int>(machine_.gpus.size()), teams});
    return std::min(slices_in(slab_bytes_, tilted_group),
                    divide_up(divide_up(slices, least_slabs), tilted_group) * tilted_group);
  }

  [[nodiscard]] SlicePass make_pass(int first, int most) const {
    SlicePass pass{{first, geometry_.is_sweep() ? 1 : most}, {}, setting_of(first), {}};
    while (pass.slices.count < most && setting_of(pass.slices.end()) == pass.setting)
      ++pass.slices.count;
    const int depth = slab_depth(pass.slices.count);
    for (int slice = first; slice < pass.slices.end(); slice += depth)
      pass.slabs.push_back({slice, std::min(depth, pass.slices.end() - slice)});

    int most_rows = footprint(pass.slices, all_views()).rows.within(scan_.height).count;
    int views = scan_.views();
    if (!scan_.ring_window) {
      const double wanted = most_views(pass.slices);
      const auto fitting = static_cast<int>(
          std::clamp(block_bytes_ / view_bytes(pass.slices, most_rows), 1.0, wanted));
      views = divide_up(views, divide_up(views, fitting));
    } else if (shares_blocks_) {
      most_rows = divide_up(most_rows, 2 * ranks_);
    }
    // Interpolation is linear, so the rows of a view may arrive in separate blocks.
    while (!is_grouped() && most_rows > 1 &&
           views * view_bytes(pass.slices, most_rows) > block_bytes_)
      most_rows = most_rows * 3 / 4;

    for (int view = 0; view < scan_.views(); view += views) {
      const Span some_views{view, std::min(views, scan_.views() - view)};
      const Footprint needed = footprint(pass.slices, some_views);
      const Span rows = needed.rows.within(scan_.height);
      for (int row = rows.first; row < rows.end(); row += most_rows) {
        pass.blocks.push_back(make_view_block(
            kernel_, pass.setting, pass.slices,
            {some_views, {row, std::min(most_rows, rows.end() - row)}, pass.setting.roll},
            needed.columns));
      }
    }
    return pass;
  }

  const BackprojectOptions& options_;
  const scan::Scan& scan_;
  const SliceStack& geometry_;
  const runtime::Machine& machine_;
  int ranks_;
  MemoryBudget budget_;
  Kernel kernel_ = choose_kernel(options_, scan_, geometry_);
  GriddingSizes gridding_ =
      is_gridded() ? gridding_sizes(options_, scan_, geometry_) : GriddingSizes{};
  bool shares_blocks_ = is_summing_cheaper();
  bool has_gpu_ = !machine_.gpus.empty();
  int in_flight_ = 2 + static_cast<int>(machine_.gpus.size());
  /// The host memory that is left for slabs and blocks.
  double room_ = budget_.left_beside(fixed_bytes());
  /// Ring removal cannot split the views, and the Fourier method should not, so their blocks get
  /// more.
  double block_bytes_ = std::min({(scan_.ring_window || is_gridded() ? 6144 : 1024) * mebibyte,
                                  room_ / 3 / in_flight_, budget_.gpu / 6});
  double pass_bytes_ = std::min({32768 * mebibyte, room_ / 4, budget_.gpu / 3});
  double slab_bytes_ = std::min({1024 * mebibyte, pass_bytes_ / in_flight_, budget_.gpu / 8});
};

}  // namespace

void check_memory(const runtime::Engine& engine, const BackprojectOptions& options,
                  const scan::Scan& scan, const SliceStack& geometry) {
  engine.require_memory(Planner(options, scan, geometry, {}).least_bytes(),
                        fmt::format("a slice of {} x {}", geometry.x.count, geometry.y.count));
}

Plan cut_into_passes(const runtime::Resources& resources, const BackprojectOptions& options,
                     const scan::Scan& scan, const SliceStack& geometry) {
  return Planner(options, scan, geometry, resources).make();
}

Plan make_plan(runtime::Run& run, const Problem& problem) {
  runtime::Resources resources = run.resources();
  if (problem.stream) {
    const double bytes = static_cast<double>(problem.header.slice_bytes()) * problem.header.depth();
    run.engine().require_memory(1.5 * bytes, "a stream, which holds all its slices,");
    resources.memory -= std::min(static_cast<std::size_t>(bytes), resources.memory / 4 * 3);
    resources.ranks = 1;
  }
  Plan plan = cut_into_passes(resources, problem.options, problem.scan, problem.geometry);
  if (problem.stream) {
    plan.shares_blocks = true;
    plan.slabs_held = 0;
    for (const SlicePass& pass : plan.passes)
      plan.slabs_held += static_cast<int>(pass.slabs.size());
  }
  const SlicePass& first = plan.passes.front();
  run.log_stage(fmt::format("{} passes of {}, with {} of {} and {}", plan.passes.size(),
                            counted(first.slabs.size(), "slab"),
                            counted(first.blocks.size(), "block"),
                            counted(first.blocks[0].source.views.count, "view"),
                            counted(first.blocks[0].source.rows.count, "row")));
  return plan;
}

}  // namespace asterism::backproject
